#include "base/delay_line.h"

/* Something in transit: a send if it has a `kind`, and otherwise a callback. */
struct delayed_item {
    int64_t due_ms;
    const struct send_kind *kind;
    loop_callback *arrive;
    GDestroyNotify release;
    void *data;
};

struct delay_line {
    struct loop *loop;
    int64_t (*next_delay_ms)(void *data);
    void *data;
    int64_t drawn_ms;
    GQueue items;
    struct timer timer; /* runs until the first item is due */
};

struct delay_line *delay_line_new(struct loop *loop, int64_t (*next_delay_ms)(void *data), void *data)
{
    struct delay_line *line = g_new(struct delay_line, 1);
    *line = (struct delay_line){.loop = loop, .next_delay_ms = next_delay_ms, .data = data};
    return line;
}

static void item_free(void *data)
{
    struct delayed_item *item = data;
    if (item->release)
        item->release(item->data);
    g_free(item);
}

void delay_line_free(struct delay_line *line)
{
    timer_stop(&line->timer);
    g_queue_clear_full(&line->items, item_free);
    g_free(line);
}

bool delay_line_is_empty(const struct delay_line *line)
{
    return line->items.length == 0;
}

bool delay_line_holds(struct delay_line *line)
{
    if (!line)
        return false;
    line->drawn_ms = line->next_delay_ms(line->data);
    return line->drawn_ms > 0 || !delay_line_is_empty(line);
}

static void on_due(void *data);

static void await_first(struct delay_line *line)
{
    const struct delayed_item *first = g_queue_peek_head(&line->items);
    if (first && !timer_running(&line->timer))
        timer_start(line->loop, &line->timer, first->due_ms - loop_elapsed_ms(line->loop), on_due, line);
}

static void on_due(void *data)
{
    struct delay_line *line = data;
    struct delayed_item *item = g_queue_pop_head(&line->items);
    await_first(line);
    if (item->kind) {
        item->release = NULL; /* The loop releases a send. */
        loop_send(line->loop, item->kind, item->data);
    } else {
        item->arrive(item->data);
    }
    item_free(item);
}

/* A real loop's time is rounded down to the millisecond, which must not shorten the delay. */
static void add(struct delay_line *line, struct delayed_item item)
{
    item.due_ms = loop_elapsed_ms(line->loop) + line->drawn_ms + (loop_is_virtual(line->loop) ? 0 : 1);
    g_queue_push_tail(&line->items, g_memdup2(&item, sizeof item));
    await_first(line);
}

void delay_line_pass(struct delay_line *line, loop_callback *arrive, GDestroyNotify release, void *data)
{
    add(line, (struct delayed_item){.arrive = arrive, .release = release, .data = data});
}

void delay_line_send(struct delay_line *line, struct loop *loop, const struct send_kind *kind, void *data)
{
    if (delay_line_holds(line))
        add(line, (struct delayed_item){.kind = kind, .release = kind->release, .data = data});
    else
        loop_send(loop, kind, data);
}
