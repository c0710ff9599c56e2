/* Entries lie end to end in chunks, so that forgetting the oldest is dropping a chunk. */
#include "base/journal.h"

#include "base/instant.h"

enum { CHUNK_BYTES = 1 << 18 };

struct tail_writer {
    const struct journal_tail *tail;
    void *context;
};

struct line_mark {
    size_t offset;
    const char *kind;
    uint32_t writer;    /* 0 for a whole line; else its place in the chunk's `writers`, from 1 */
    uint32_t tail_size; /* of the bytes for it, which stand where the closing brace would */
};

struct journal_chunk {
    int64_t first;
    GString *lines;
    GArray *marks;   /* a struct line_mark for each line */
    GArray *writers; /* of struct tail_writer, each once */
};

struct journal {
    struct loop *loop;
    size_t max_chunk_bytes, max_bytes, bytes;
    GPtrArray *chunks; /* oldest first */
    int64_t last;
    bool open;
    int64_t clock_calendar_ms, clock_elapsed_ms;
    GString *clock; /* those two as fields, since many entries share them */
    GString *whole; /* room for a line with its tail written out */
    journal_listener *listener;
    void *listener_data;
};

static void tail_writer_clear(void *data)
{
    const struct tail_writer *writer = data;
    writer->tail->unref(writer->context);
}

static void chunk_free(void *data)
{
    struct journal_chunk *chunk = data;
    g_string_free(chunk->lines, true);
    g_array_unref(chunk->marks);
    g_array_unref(chunk->writers);
    g_free(chunk);
}

struct journal *journal_new(struct loop *loop, size_t max_bytes)
{
    struct journal *journal = g_new0(struct journal, 1);
    journal->loop = loop;
    journal->max_bytes = max_bytes;
    /* Short of a power of two, so that the entry that fills a chunk seldom doubles it. */
    journal->max_chunk_bytes = MIN(CHUNK_BYTES - 4096, max_bytes ? max_bytes / 4 : SIZE_MAX);
    journal->chunks = g_ptr_array_new_with_free_func(chunk_free);
    journal->clock = g_string_new(NULL);
    journal->whole = g_string_new(NULL);
    return journal;
}

void journal_free(struct journal *journal)
{
    if (!journal)
        return;
    g_ptr_array_unref(journal->chunks);
    g_string_free(journal->clock, true);
    g_string_free(journal->whole, true);
    g_free(journal);
}

static struct journal_chunk *newest_chunk(const struct journal *journal)
{
    return journal->chunks->len ? journal->chunks->pdata[journal->chunks->len - 1] : NULL;
}

/* Reuses the oldest chunk when the journal is full. */
static struct journal_chunk *add_chunk(struct journal *journal)
{
    struct journal_chunk *chunk = NULL;
    while (journal->max_bytes && journal->bytes > journal->max_bytes && journal->chunks->len > 1) {
        g_clear_pointer(&chunk, chunk_free);
        chunk = g_ptr_array_steal_index(journal->chunks, 0);
        journal->bytes -= chunk->lines->len;
    }
    if (chunk && chunk->lines->allocated_len > (size_t)2 * CHUNK_BYTES)
        g_clear_pointer(&chunk, chunk_free);
    if (!chunk) {
        chunk = g_new(struct journal_chunk, 1);
        chunk->lines = g_string_sized_new(journal->chunks->len ? CHUNK_BYTES - 1 : 4095);
        chunk->marks = g_array_new(false, false, sizeof(struct line_mark));
        chunk->writers = g_array_new(false, false, sizeof(struct tail_writer));
        g_array_set_clear_func(chunk->writers, tail_writer_clear);
    }
    g_string_truncate(chunk->lines, 0);
    g_array_set_size(chunk->marks, 0);
    g_array_set_size(chunk->writers, 0);
    chunk->first = journal->last + 1;
    g_ptr_array_add(journal->chunks, chunk);
    return chunk;
}

static const GString *clock_fields(struct journal *journal)
{
    int64_t calendar_ms = loop_calendar_ms(journal->loop), elapsed_ms = loop_elapsed_ms(journal->loop);
    GString *clock = journal->clock;

    if (!clock->len || calendar_ms != journal->clock_calendar_ms || elapsed_ms != journal->clock_elapsed_ms) {
        journal->clock_calendar_ms = calendar_ms;
        journal->clock_elapsed_ms = elapsed_ms;
        g_string_truncate(clock, 0);
        jw_put_instant(clock, "at", calendar_ms);
        jw_put_integer(clock, "ms", elapsed_ms);
        jw_key(clock, "kind");
    }
    return clock;
}

GString *journal_begin(struct journal *journal, const char *kind)
{
    static const char opening[] = "{\"seq\":";
    g_assert(!journal->open);
    journal->open = true;

    struct journal_chunk *chunk = newest_chunk(journal);
    if (!chunk || chunk->lines->len >= journal->max_chunk_bytes)
        chunk = add_chunk(journal);
    struct line_mark mark = {chunk->lines->len, kind};
    g_array_append_val(chunk->marks, mark);

    const GString *clock = clock_fields(journal);
    jw_append(chunk->lines, opening, sizeof opening - 1);
    jw_append_integer(chunk->lines, journal->last + 1);
    jw_raw(chunk->lines, clock->str, clock->len);
    jw_string(chunk->lines, kind);
    return chunk->lines;
}

static struct line_mark *open_mark(const struct journal_chunk *chunk)
{
    return &g_array_index(chunk->marks, struct line_mark, chunk->marks->len - 1);
}

void journal_end(struct journal *journal)
{
    const struct journal_chunk *chunk = newest_chunk(journal);
    const struct line_mark *mark = open_mark(chunk);

    if (!mark->writer)
        jw_append(chunk->lines, "}\n", 2);
    size_t length = chunk->lines->len - mark->offset;
    journal->bytes += length;
    journal->last++;
    if (journal->listener)
        journal->listener(mark->kind, chunk->lines->str + mark->offset, length - 1, journal->listener_data);
    journal->open = false;
}

static uint32_t enlist_writer(const struct journal_chunk *chunk, const struct journal_tail *tail,
                              const void *context)
{
    for (guint place = chunk->writers->len; place > 0; place--) {
        const struct tail_writer *writer = &g_array_index(chunk->writers, struct tail_writer, place - 1);
        if (writer->tail == tail && writer->context == context)
            return place;
    }
    return g_array_append_vals(chunk->writers, &(struct tail_writer){tail, tail->ref(context)}, 1)->len;
}

void journal_end_with(struct journal *journal, const struct journal_tail *tail, const void *context,
                      const void *bytes, size_t size)
{
    const struct journal_chunk *chunk = newest_chunk(journal);
    if (journal->max_bytes && !journal->listener) {
        open_mark(chunk)->writer = enlist_writer(chunk, tail, context);
        open_mark(chunk)->tail_size = (uint32_t)size;
        jw_append(chunk->lines, bytes, size);
    } else {
        tail->write(chunk->lines, context, bytes, size);
    }
    journal_end(journal);
}

void journal_listen(struct journal *journal, journal_listener *listener, void *data)
{
    journal->listener = listener;
    journal->listener_data = data;
}

int64_t journal_first(const struct journal *journal)
{
    return journal->chunks->len ? ((const struct journal_chunk *)journal->chunks->pdata[0])->first
                                : journal->last + 1;
}

int64_t journal_last(const struct journal *journal)
{
    return journal->last;
}

static const struct journal_chunk *chunk_of(const struct journal *journal, int64_t seq)
{
    if (seq < journal_first(journal) || seq > journal->last)
        return NULL;
    struct journal_chunk *const *chunks = (struct journal_chunk *const *)journal->chunks->pdata;
    unsigned low = 0, high = journal->chunks->len;
    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        *(chunks[middle]->first <= seq ? &low : &high) = middle;
    }
    return chunks[low];
}

const char *journal_line(const struct journal *journal, int64_t seq, size_t *length)
{
    const struct journal_chunk *chunk = chunk_of(journal, seq);
    if (!chunk)
        return NULL;
    size_t index = (size_t)(seq - chunk->first);
    const struct line_mark *mark = &g_array_index(chunk->marks, struct line_mark, index);
    const char *line = chunk->lines->str + mark->offset;
    size_t size = (index + 1 < chunk->marks->len ? mark[1].offset : chunk->lines->len) - mark->offset;
    if (!mark->writer) {
        *length = size - 1;
        return line;
    }
    const struct tail_writer *writer = &g_array_index(chunk->writers, struct tail_writer, mark->writer - 1);
    size_t head_size = size - mark->tail_size;
    jw_append(g_string_truncate(journal->whole, 0), line, head_size);
    writer->tail->write(journal->whole, writer->context, line + head_size, mark->tail_size);
    jw_object_end(journal->whole);
    *length = journal->whole->len;
    return journal->whole->str;
}

const char *journal_kind(const struct journal *journal, int64_t seq)
{
    const struct journal_chunk *chunk = chunk_of(journal, seq);
    return chunk ? g_array_index(chunk->marks, struct line_mark, seq - chunk->first).kind : NULL;
}

bool journal_has(const struct journal *journal, const char *kind, int64_t after)
{
    for (int64_t seq = journal_last(journal); seq > after && seq >= journal_first(journal); seq--)
        if (g_strcmp0(journal_kind(journal, seq), kind) == 0)
            return true;
    return false;
}

struct span journal_span(const struct journal *journal, int64_t seq)
{
    struct span line = {0};
    line.at = journal_line(journal, seq, &line.size);
    return line;
}

json_t *journal_parse(const struct journal *journal, int64_t seq)
{
    struct span line = journal_span(journal, seq);
    return line.at ? span_to_tree(line, NULL) : NULL;
}

void journal_dump(const struct journal *journal, GString *out)
{
    for (int64_t seq = journal_first(journal); seq <= journal->last; seq++) {
        size_t length = 0;
        const char *line = journal_line(journal, seq, &length);
        g_string_append_c(g_string_append_len(out, line, (gssize)length), '\n');
    }
}

void journal_clear(struct journal *journal)
{
    g_ptr_array_set_size(journal->chunks, 0);
    journal->bytes = 0;
}
