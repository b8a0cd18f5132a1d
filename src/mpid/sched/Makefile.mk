layer_sources += src/mpid/sched/build.c
layer_sources += src/mpid/sched/graph.h
layer_sources += src/mpid/sched/run.c
layer_sources += src/mpid/sched/sched.h
layer_sources += src/mpid/sched/team.h
layer_sources += src/mpid/sched/transfer.c
layer_sources += src/mpid/sched/transfer.h
