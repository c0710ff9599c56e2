#include "conformance/consumer/observer.h"

#include "conformance/checker/marker.h"
#include "wire/entry.h"

enum { PAUSE_MS = 20, GLANCE_MS = 2 };

/* In virtual time the pause is this part of the time for which nothing has happened, so an hour takes about a
 * hundred rounds. */
enum { CALM_PARTS = 8 };

/* How often one marker is there. */
struct marker_count {
    unsigned journalled;
    unsigned round, in_round;
};

struct observer {
    const struct consumer *consumer;
    const json_t *variables;
    struct world *world;
    struct transcript *transcript;
    struct timer timer;
    struct process *process;      /* NULL between rounds */
    GHashTable *sightings;        /* by marker */
    GPtrArray *lines, *old_lines; /* of this round and of the last; NULL unless they are journalled */
    unsigned rounds;
    int64_t read_seq;
    int64_t stirred_ms; /* when something last happened */
    char *failure;
};

static void sight(struct observer *observer, const char *text, size_t length)
{
    g_autofree char *marker = g_strndup(text, length);
    struct marker_count *sighting = g_hash_table_lookup(observer->sightings, marker);
    if (!sighting) {
        sighting = g_new0(struct marker_count, 1);
        g_hash_table_insert(observer->sightings, g_strdup(marker), sighting);
    }
    sighting->in_round = sighting->round == observer->rounds ? sighting->in_round + 1 : 1;
    sighting->round = observer->rounds;
    if (sighting->in_round <= sighting->journalled)
        return;
    sighting->journalled++;
    jw_put_string(journal_begin(observer->world->journal, ENTRY_OBSERVED), "text", marker);
    journal_end(observer->world->journal);
}

static void on_line(const char *line, bool is_error, void *data)
{
    struct observer *observer = data;
    size_t length;
    if (is_error) {
        transcript_add(line, true, observer->transcript);
        return;
    }
    if (observer->lines)
        g_ptr_array_add(observer->lines, g_utf8_make_valid(line, -1));
    for (; (line = marker_find(line, &length)); line += length)
        sight(observer, line, length);
}

/* The lines of `lines` from `first` to `end`, joined. A value may span lines, so all are kept, except for
 * rows that have only moved, and are among `others` too. NULL if none is left. */
static char *join_changed(const GPtrArray *lines, unsigned first, unsigned end, GPtrArray *others)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (unsigned i = first; i < end; i++) {
        bool is_row = marker_find(lines->pdata[i], &(size_t){0});
        if (!is_row || !g_ptr_array_find_with_equal_func(others, lines->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(kept, lines->pdata[i]);
    }
    g_ptr_array_add(kept, NULL);
    return kept->len > 1 ? g_strjoinv("\n", (char **)kept->pdata) : NULL;
}

/* Journals what lies between the first change and the last. */
static void journal_changed_lines(struct observer *observer)
{
    GPtrArray *now = observer->lines, *old = observer->old_lines;
    unsigned first = 0, end = now->len, old_end = old->len;
    while (first < MIN(end, old_end) && g_str_equal(now->pdata[first], old->pdata[first]))
        first++;
    for (; first < MIN(end, old_end) && g_str_equal(now->pdata[end - 1], old->pdata[old_end - 1]); old_end--)
        end--;
    g_autofree char *come = join_changed(now, first, end, old),
                    *gone = join_changed(old, first, old_end, now);
    if (come || gone || end != old_end) {
        GString *entry = journal_begin(observer->world->journal, ENTRY_OBSERVED);
        jw_put_optional(entry, "lines", come);
        jw_put_optional(entry, "gone", gone);
        jw_put_integer(entry, "growth", (int64_t)end - old_end);
        journal_end(observer->world->journal);
    }
    g_ptr_array_set_size(observer->old_lines, 0);
    g_ptr_array_extend_and_steal(observer->old_lines, observer->lines);
    observer->lines = g_ptr_array_new_with_free_func(g_free);
}

/* Takes `failure`. */
static void end_round(struct observer *observer, char *failure)
{
    g_clear_pointer(&observer->process, process_free);
    if (observer->lines && failure)
        g_ptr_array_set_size(observer->lines, 0);
    else if (observer->lines)
        journal_changed_lines(observer);
    g_free(observer->failure);
    observer->failure = failure;
    observer->rounds++;
}

static int64_t pause_ms(const struct observer *observer)
{
    const struct loop *loop = observer->world->loop;
    int64_t calm_ms = loop_skips_idle_time(loop) ? loop_elapsed_ms(loop) - observer->stirred_ms : 0;
    return MAX(PAUSE_MS, calm_ms / CALM_PARTS);
}

static void on_timer(void *data)
{
    struct observer *observer = data;
    if (!observer->process) {
        g_autoptr(GError) error = NULL;
        struct process_plan plan = {.split_errors = true, .on_line = on_line, .data = observer};
        observer->process = variables_start(observer->consumer, observer->variables, "observe",
                                            observer->world->loop, plan, &error);
        if (!observer->process)
            end_round(observer, g_strdup(error->message));
    } else if (process_ended(observer->process)) {
        end_round(observer, process_succeeded(observer->process) ? NULL : process_ending(observer->process));
    }
    timer_start(observer->world->loop, &observer->timer, observer->process ? GLANCE_MS : pause_ms(observer),
                on_timer, observer);
}

struct observer *observer_new(const struct consumer *consumer, const json_t *variables, struct world *world,
                              struct transcript *transcript, bool journals_lines)
{
    struct observer *observer = g_new(struct observer, 1);
    *observer = (struct observer){consumer, variables, world, transcript};
    observer->sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (journals_lines) {
        observer->lines = g_ptr_array_new_with_free_func(g_free);
        observer->old_lines = g_ptr_array_new_with_free_func(g_free);
    }
    timer_start(world->loop, &observer->timer, PAUSE_MS, on_timer, observer);
    return observer;
}

void observer_free(struct observer *observer)
{
    if (!observer)
        return;
    timer_stop(&observer->timer);
    process_free(observer->process);
    g_clear_pointer(&observer->lines, g_ptr_array_unref);
    g_clear_pointer(&observer->old_lines, g_ptr_array_unref);
    g_free(observer->failure);
    g_hash_table_unref(observer->sightings);
    g_free(observer);
}

void observer_stir(struct observer *observer)
{
    struct loop *loop = observer->world->loop;
    observer->stirred_ms = loop_elapsed_ms(loop);
    if (observer->timer.due_ms > observer->stirred_ms + PAUSE_MS)
        timer_start(loop, &observer->timer, PAUSE_MS, on_timer, observer);
}

void observer_heed_journal(struct observer *observer)
{
    static const char *const kinds[] = {ENTRY_STEP, ENTRY_DELIVERED, ENTRY_OBSERVED, ENTRY_SINK, NULL};
    const struct journal *journal = observer->world->journal;
    observer->read_seq = MAX(observer->read_seq, journal_first(journal) - 1);
    while (observer->read_seq < journal_last(journal))
        if (g_strv_contains(kinds, journal_kind(journal, ++observer->read_seq)))
            observer_stir(observer);
}

unsigned observer_rounds(const struct observer *observer)
{
    return observer->rounds;
}

const char *observer_failure(const struct observer *observer)
{
    return observer->failure;
}
