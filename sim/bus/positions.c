#include "sim/bus/positions.h"

#include "base/instant.h"

static struct position_run *run_at(const struct positions *positions, guint index)
{
    return &g_array_index(positions->runs, struct position_run, index);
}

void positions_init(struct positions *positions, int64_t floor)
{
    *positions = (struct positions){floor, floor, g_array_new(false, false, sizeof(struct position_run))};
}

void positions_clear(struct positions *positions)
{
    g_array_unref(positions->runs);
}

void positions_raise(struct positions *positions, int64_t base)
{
    positions->head = MAX(positions->head, base);
    positions->highest = MAX(positions->highest, base);
}

void positions_restart(struct positions *positions, int64_t base)
{
    g_array_set_size(positions->runs, 0);
    positions->head = 0;
    positions_raise(positions, base);
}

bool positions_are_fresh(const struct positions *positions, int64_t now_ms)
{
    guint count = positions->runs->len;
    return count && run_at(positions, count - 1)->time_ms / SECONDS(1) == now_ms / SECONDS(1);
}

int64_t positions_issue(struct positions *positions, int64_t wanted, int64_t now_ms)
{
    int64_t position = wanted ? wanted : positions->head + 1;
    if (position <= positions->head)
        return position;
    positions_raise(positions, position);
    if (positions_are_fresh(positions, now_ms))
        run_at(positions, positions->runs->len - 1)->time_ms = now_ms;
    else
        g_array_append_vals(positions->runs, &(struct position_run){position, now_ms}, 1);
    return position;
}

bool positions_cover(const struct positions *positions, int64_t position, int64_t horizon_ms)
{
    guint low = 0;
    for (guint high = positions->runs->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (run_at(positions, middle)->first <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return position <= positions->head && low > 0 && run_at(positions, low - 1)->time_ms > horizon_ms;
}

/* Runs go only when half of them can, which keeps the cost of moving the rest linear overall. */
bool positions_trim(struct positions *positions, int64_t horizon_ms)
{
    guint half = positions->runs->len / 2;
    if (!half || run_at(positions, half - 1)->time_ms > horizon_ms)
        return false;
    g_array_remove_range(positions->runs, 0, half);
    return true;
}
