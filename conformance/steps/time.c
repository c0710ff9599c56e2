/* The steps that let time pass. */
#include "base/instant.h"
#include "conformance/steps/kinds.h"
#include "sim/bus/bus.h"
#include "sim/org.h"

#define UNTIL_DEFAULT_MS SECONDS(10)

/* Every poll and keep-alive of a wait is simulated, whereas `advance` costs nothing. */
const struct shape wait_shape = {SHAPE_DURATION, .max = DAYS(400)};

const struct shape until_shape = {
    SHAPE_RECORD, "until",
    .keys = SHAPE_KEYS({"subscribed", &shape_text,
                        "A channel such as `/event/Order__e`, or the name of a managed subscription.", true},
                       {"count", &shape_positive, "How many subscribers it must have. Default: 1."},
                       {"within", &wait_shape, "How long to wait before failing. Default: 10s."})};

bool advance_run(struct act *act, GError **error)
{
    struct world *world = act->context->world;
    loop_advance(world->loop, node_duration_ms(act->args, NULL, 0));
    org_keep_calendar(world->org);
    if (act->result)
        jw_put_instant(act->result, "calendar", loop_calendar_ms(world->loop));
    return true;
}

bool wait_run(struct act *act, GError **error)
{
    act->hold_ms = node_duration_ms(act->args, NULL, 0);
    return true;
}

static bool is_subscribed(struct act *act, GError **error)
{
    const char *channel = node_text(act->args, "subscribed", "");
    int64_t wanted = node_integer(act->args, "count", 1);
    int64_t count = (int64_t)bus_subscribers(act->context->world->org->bus, channel);
    if (count >= wanted)
        return true;
    g_autofree char *within = instant_format_duration(act->hold_ms);
    return node_fail(act->args, error,
                     "after %s, %s has %" G_GINT64_FORMAT " subscribers, not %" G_GINT64_FORMAT, within,
                     channel, count, wanted);
}

bool until_run(struct act *act, GError **error)
{
    act->hold_ms = node_duration_ms(act->args, "within", UNTIL_DEFAULT_MS);
    act->ready = is_subscribed;
    return true;
}
