#include "host/host.h"

MPIDO_Host MPIDO_host;
