layer_sources += src/mpid/shm/arena.c
layer_sources += src/mpid/shm/arena.h
layer_sources += src/mpid/shm/channel.c
layer_sources += src/mpid/shm/channel.h
layer_sources += src/mpid/shm/remote.c
layer_sources += src/mpid/shm/remote.h
