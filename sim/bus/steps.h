/* The steps that act on the bus. Each check has no effect, and passes over text that still holds `${`. */
#pragma once

#include "sim/bus/bus.h"

/* `publish`: one platform or generic event. */
extern const struct shape bus_publish_shape;
bool bus_publish_check(struct bus *bus, const struct node *args, GError **error);
bool bus_publish_run(struct bus *bus, const struct node *args, struct bus_receipt *receipt, GError **error);

/* `emit`: one event of any kind, exactly as given. */
extern const struct shape bus_emit_shape;
bool bus_emit_check(struct bus *bus, const struct node *args, GError **error);
bool bus_emit_run(struct bus *bus, const struct node *args, struct bus_receipt *receipt, GError **error);

/* `move`: drops every event, invalidates every replay ID and ends every subscription. The caller sees to
 * `instanceUrl`. */
extern const struct shape bus_move_shape;
bool bus_move_run(struct bus *bus, const struct node *args, GError **error);
