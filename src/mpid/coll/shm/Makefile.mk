layer_sources += src/mpid/coll/shm/chain.c
layer_sources += src/mpid/coll/shm/direct.c
layer_sources += src/mpid/coll/shm/exchange.c
layer_sources += src/mpid/coll/shm/flat.c
layer_sources += src/mpid/coll/shm/run.c
layer_sources += src/mpid/coll/shm/run.h
layer_sources += src/mpid/coll/shm/sliced.c
layer_sources += src/mpid/coll/shm/tree.c
