#include "sender/source/children.h"

#include "base/jw.h"

struct child_page {
    char *url;
    int depth; /* 1 if it continues a list of one of the page's own records */
    char *body;
    struct span list; /* in `body` */
};

static void part_free(void *data)
{
    struct child_page *part = data;
    g_free(part->url);
    g_free(part->body);
    g_free(part);
}

void children_clear(struct children *children)
{
    g_clear_pointer(&children->parts, g_hash_table_unref);
    g_queue_clear(&children->missing);
    children->bytes = 0;
}

static bool is_list(struct span value)
{
    return span_kind(value) == '{' && span_kind(span_get(value, "records")) == '[';
}

static bool is_cut_short(struct span list)
{
    return span_kind(span_get(list, "done")) == 'f';
}

/* Reading. */

static const char *note_rest(struct children *children, struct span list, int depth)
{
    g_autofree char *url = span_text(span_get(list, "nextRecordsUrl"));
    if (!url)
        return "a child list is cut short and has no nextRecordsUrl";
    if (depth > CHILDREN_MAX_DEPTH)
        return "child lists are nested more deeply than a query allows";
    if (!children->parts)
        children->parts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, part_free);
    if (g_hash_table_contains(children->parts, url))
        return "the org gave the same nextRecordsUrl for two parts of the child lists";
    struct child_page *part = g_new(struct child_page, 1);
    *part = (struct child_page){.url = g_steal_pointer(&url), .depth = depth};
    g_hash_table_insert(children->parts, part->url, part);
    g_queue_push_tail(&children->missing, part);
    return NULL;
}

/* `depth` counts the lists around `value`. */
static const char *find_in(struct children *children, struct span value, int depth)
{
    const char *problem = NULL;
    if (is_list(value)) {
        depth++;
        if (is_cut_short(value))
            problem = note_rest(children, value, depth);
    }
    for (struct span_walk member = span_walk(value); !problem && span_next(&member);)
        problem = find_in(children, member.value, depth);
    return problem;
}

const char *children_find(struct children *children, struct span records)
{
    static const char key[] = "\"done\"";
    bool may_have_lists = memmem(records.at, records.size, key, strlen(key)) != NULL;
    return may_have_lists ? find_in(children, records, 0) : NULL;
}

const char *children_missing(const struct children *children)
{
    return children->missing.head ? ((const struct child_page *)children->missing.head->data)->url : NULL;
}

const char *children_add(struct children *children, const char *body, size_t size)
{
    struct child_page *part = g_queue_pop_head(&children->missing);
    children->bytes += size;
    if (children->bytes > CHILDREN_MAX_BYTES)
        return "the child lists of one page are over the limit of 256 MiB";
    part->body = g_memdup2(body, size);
    part->list = span_parse(part->body, size);
    if (!is_list(part->list) || (!is_cut_short(part->list) && span_kind(span_get(part->list, "done")) != 't'))
        return "the org did not answer with the rest of a child list";
    return find_in(children, part->list, part->depth - 1);
}

/* Writing. */

static struct span rest_of(const struct children *children, struct span list)
{
    if (!is_cut_short(list))
        return (struct span){0};
    g_autofree char *url = span_text(span_get(list, "nextRecordsUrl"));
    const struct child_page *part = g_hash_table_lookup(children->parts, url);
    g_assert(part && part->body);
    return part->list;
}

static void write_joined_list(const struct children *children, GString *out, struct span list)
{
    struct span total_size = span_get(list, "totalSize");
    jw_object(out);
    if (total_size.size)
        jw_put_raw(out, "totalSize", total_size.at, total_size.size);
    jw_put_boolean(out, "done", true);
    jw_put_array(out, "records");
    for (; list.size; list = rest_of(children, list))
        for (struct span_walk record = span_walk(span_get(list, "records")); span_next(&record);)
            children_write_record(children, out, record.value);
    g_string_append(out, "]}");
}

void children_write_record(const struct children *children, GString *out, struct span record)
{
    char kind = span_kind(record);
    if (kind != '{' && kind != '[') {
        jw_raw(out, record.at, record.size);
        return;
    }
    if (children->parts && is_list(record) && is_cut_short(record)) {
        write_joined_list(children, out, record);
        return;
    }
    jw_raw(out, &kind, 1);
    for (struct span_walk member = span_walk(record); span_next(&member);) {
        if (member.keyed && span_is(member.key, "attributes"))
            continue;
        if (member.keyed) {
            jw_raw(out, member.key.at, member.key.size);
            jw_append(out, ":", 1);
        }
        children_write_record(children, out, member.value);
    }
    jw_append(out, kind == '{' ? "}" : "]", 1);
}
