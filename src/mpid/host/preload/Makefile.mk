preload_host_sources =
preload_host_sources += src/mpid/host/preload/call.c
preload_host_sources += src/mpid/host/preload/call.h
preload_host_sources += src/mpid/host/preload/comm.c
preload_host_sources += src/mpid/host/preload/contents.c
preload_host_sources += src/mpid/host/preload/datatype.c
preload_host_sources += src/mpid/host/preload/diagnosis.c
preload_host_sources += src/mpid/host/preload/entry.c
preload_host_sources += src/mpid/host/preload/exports.c
preload_host_sources += src/mpid/host/preload/gate.h
preload_host_sources += src/mpid/host/preload/library.c
preload_host_sources += src/mpid/host/preload/library.h
preload_host_sources += src/mpid/host/preload/lifecycle.c
preload_host_sources += src/mpid/host/preload/no_fabric.c
preload_host_sources += src/mpid/host/preload/preload.h
preload_host_sources += src/mpid/host/preload/records.c
preload_host_sources += src/mpid/host/preload/records.h
preload_host_sources += src/mpid/host/preload/services.c
preload_host_sources += src/mpid/host/preload/stock_settings.c

# A simulated cluster has no MPI_T, and its own way to wait.
preload_only_sources = src/mpid/host/preload/polling.c
preload_only_sources += src/mpid/host/preload/variables.c

# It takes the layer's objects without their libraries, and links with no MPI: a preloaded library's
# dependencies would displace those of the MPI library that it is loaded into.
lib_LTLIBRARIES += lib/libmpido-preload.la
lib_libmpido_preload_la_SOURCES = $(preload_host_sources) $(preload_only_sources)
lib_libmpido_preload_la_CPPFLAGS = $(layer_cppflags) $(mpi_cppflags)
lib_libmpido_preload_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
lib_libmpido_preload_la_DEPENDENCIES = src/mpid/libmpido.la $(filter %.la,$(json_library))
lib_libmpido_preload_la_LIBADD = $(src_mpid_libmpido_la_OBJECTS) $(json_library) $(HWLOC_LIBS) \
    -ldl -lm
lib_libmpido_preload_la_LDFLAGS = -pthread -avoid-version -Wl,-z,defs -export-symbols-regex '^MPI_'
