#include "sender/source/page.h"

#include "base/jw.h"
#include "base/text.h"

bool page_read(struct page *page, const char *body, size_t size)
{
    *page = (struct page){.body = g_memdup2(body, size + 1)};
    struct span total_size = {0}, done = {0}, records = {0}, next_url = {0};
    for (struct span_walk member = span_walk(span_parse(page->body, size)); span_next(&member);) {
        if (span_is(member.key, "totalSize"))
            total_size = member.value;
        else if (span_is(member.key, "done"))
            done = member.value;
        else if (span_is(member.key, "records"))
            records = member.value;
        else if (span_is(member.key, "nextRecordsUrl"))
            next_url = member.value;
    }
    page->next_url = span_kind(done) == 'f' ? span_text(next_url) : NULL;
    bool ends_or_leads_on = span_kind(done) == 't' || page->next_url;
    if (!span_integer(total_size, &page->total_size) || span_kind(records) != '[' || !ends_or_leads_on)
        return false;
    page->problem = children_find(&page->children, records);
    page->record = span_walk(records);
    page->has_records = span_next(&page->record);
    page->object = span_text(span_get(span_get(page->record.value, "attributes"), "type"));
    return !page->problem && (page->object || !page->has_records);
}

void page_clear(struct page *page)
{
    children_clear(&page->children);
    g_free(page->body);
    g_free(page->next_url);
    g_free(page->object);
    *page = (struct page){0};
}

/* `written` is the row as it is in the message. A row without a URL, such as a group's, goes by its digest.
 */
static void put_row(GString *rows, struct span record, const char *written)
{
    g_autofree char *url = span_text(span_get(span_get(record, "attributes"), "url"));
    char digest[TEXT_DIGEST_SIZE];
    text_digest(written, strlen(written), digest);
    jw_put_string(rows, url && strrchr(url, '/') ? strrchr(url, '/') + 1 : digest, digest);
}

/* Assumption: `done` is true only in a run's last message, and each message of a page has that page's
 * nextRecordsUrl. */
size_t page_write(struct page *page, GString *out, size_t limit, bool for_xml, GString *rows)
{
    jw_object(g_string_truncate(out, 0));
    if (!for_xml)
        jw_put_object(out, "QueryResult");
    jw_put_integer(out, "totalSize", page->total_size);
    jw_put_boolean(out, "done", false);
    size_t done_at = out->len - strlen("false");
    jw_put_optional(out, "nextRecordsUrl", page->next_url);
    if (for_xml)
        jw_put_object(out, "records");
    jw_put_array(out, page->object);
    if (rows) {
        jw_put_string(g_string_truncate(rows, 0), "object", page->object);
        jw_put_object(rows, "rows");
    }
    size_t count = 0;
    for (; page->has_records && count < limit; count++) {
        size_t from = out->len + jw_comma_due(out);
        children_write_record(&page->children, out, page->record.value);
        if (rows)
            put_row(rows, page->record.value, out->str + from);
        page->has_records = span_next(&page->record);
    }
    g_string_append(out, "]}}");
    if (rows)
        jw_object_end(rows);
    if (!page->has_records && !page->next_url)
        g_string_insert(g_string_erase(out, (gssize)done_at, strlen("false")), (gssize)done_at, "true");
    return count;
}
