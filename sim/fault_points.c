/* The names of the fault points. */
#include "sim/fault_points.h"

#include <stddef.h>

const char *const fault_point_names[] = {
#define X(id, name, ...) name,
    FAULT_POINTS(X)
#undef X
        NULL};

static const enum fault_transport transports[] = {
#define X(id, name, transport, ...) TRANSPORT_##transport,
    FAULT_POINTS(X)
#undef X
};

const char *fault_point_name(enum fault_point point)
{
    return fault_point_names[point];
}

enum fault_transport fault_point_transport(enum fault_point point)
{
    return transports[point];
}
