layer_sources += src/mpid/util/base.c
layer_sources += src/mpid/util/base.h
layer_sources += src/mpid/util/pool.c
layer_sources += src/mpid/util/pool.h
layer_sources += src/mpid/util/size.c
layer_sources += src/mpid/util/size.h
layer_sources += src/mpid/util/text.c
layer_sources += src/mpid/util/text.h
