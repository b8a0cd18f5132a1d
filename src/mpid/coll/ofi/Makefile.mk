layer_sources += src/mpid/coll/ofi/coll.c
layer_sources += src/mpid/coll/ofi/lease.c
layer_sources += src/mpid/coll/ofi/lease.h
layer_sources += src/mpid/coll/ofi/run.c
layer_sources += src/mpid/coll/ofi/run.h
layer_sources += src/mpid/coll/ofi/trig_tree.c
