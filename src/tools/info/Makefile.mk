bin_PROGRAMS += mpido-info
mpido_info_SOURCES = src/tools/info/info.h
mpido_info_SOURCES += src/tools/info/fabric.c
mpido_info_SOURCES += src/tools/info/lists.c
mpido_info_SOURCES += src/tools/info/main.c
mpido_info_CPPFLAGS = $(layer_cppflags)
mpido_info_LDADD = $(layer_ldadd)
