layer_sources += src/mpid/host/diagnosis.h
layer_sources += src/mpid/host/elements.h
layer_sources += src/mpid/host/host.c
layer_sources += src/mpid/host/host.h
include src/mpid/coll/Makefile.mk
include src/mpid/coll/diagnosis/Makefile.mk
include src/mpid/coll/hierarchy/Makefile.mk
include src/mpid/coll/ofi/Makefile.mk
include src/mpid/coll/protocols.mk
include src/mpid/coll/selection/Makefile.mk
include src/mpid/coll/shm/Makefile.mk
include src/mpid/kernel/Makefile.mk
include src/mpid/ofi/Makefile.mk
include src/mpid/progress/Makefile.mk
include src/mpid/sched/Makefile.mk
include src/mpid/shm/Makefile.mk
include src/mpid/util/Makefile.mk

mpich_host_sources =
include src/mpid/host/mpich/Makefile.mk
