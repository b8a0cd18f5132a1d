# Copied into MPICH's build folder, where make prefers it to Makefile. Adding to MPICH's rules
# from here saves regenerating its build system.

include Makefile

# All of MPICH's libmpi as an archive, for mpido's Makefile to link with the layer.
lib/libmpich-core.la: $(lib_libmpi_la_OBJECTS) $(EXTRA_lib_libmpi_la_DEPENDENCIES)
	$(AM_V_CCLD)$(LINK) $(external_ldflags) $(lib_libmpi_la_OBJECTS) $(lib_libmpi_la_LIBADD) $(LIBS)

# MPICH's own libmpi lacks the layer, and serves only to link its bindings and tools against.
src_env_mpichversion_LDADD += -Wl,--allow-shlib-undefined
src_env_mpivars_LDADD += -Wl,--allow-shlib-undefined
SUBDIRS := $(filter-out examples,$(SUBDIRS))

# MPICH's preprocessor flags for use in mpido's build folder. Its headers become system headers,
# to which our warnings do not apply.
mpido_builddir = $(abspath ../..)
mpido_flags = $(DEFS) $(DEFAULT_INCLUDES) $(lib_libmpi_la_CPPFLAGS) $(CPPFLAGS)
mpido_folders = $(abspath $(patsubst -I%,%,$(filter-out -I/usr/include,$(filter -I%,$(mpido_flags)))))

cppflags: Makefile GNUmakefile
	$(file >$@,$(filter-out -I%,$(mpido_flags)) \
	    $(addprefix -isystem ,$(mpido_folders:$(mpido_builddir)/%=%)))
