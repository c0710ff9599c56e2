#include "conformance/evidence.h"

#include "base/printable.h"
#include "wire/entry.h"

#include <stdio.h>

enum { TROUBLE_ENTRIES = 10, RELATED_ENTRIES = 5, LINE_CHARACTERS = 200 };

static bool is_trouble(const struct journal *journal, int64_t seq)
{
    static const char *const kinds[] = {ENTRY_FAULT,  ENTRY_REFUSED,  ENTRY_ERROR,         ENTRY_MOVED,
                                        ENTRY_PASSED, ENTRY_WITHHELD, ENTRY_DEAD_LETTERED, NULL};
    const char *kind = journal_kind(journal, seq);
    if (!g_str_equal(kind, ENTRY_FINISHED))
        return g_strv_contains(kinds, kind);
    g_autoptr(json_t) entry = journal_parse(journal, seq);
    return json_object_get(entry, "error") != NULL;
}

/* A new object with the entry's `seq`, `at` and `kind`, and as `text` its sentence, cut to a line. */
static json_t *summarize(const json_t *entry)
{
    g_autofree char *text = g_strdelimit(entry_sentence(entry), "\r\n", ' ');
    bool is_long = g_utf8_strlen(text, -1) > LINE_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(text, LINE_CHARACTERS) = '\0';
    return json_pack("{sOsOsOss+}", "seq", json_object_get(entry, "seq"), "at", json_object_get(entry, "at"),
                     "kind", json_object_get(entry, "kind"), "text", text, is_long ? "..." : "");
}

/* The topics that were subscribed to, as the keys of a new object. */
static json_t *subscribed_topics(const struct journal *journal)
{
    json_t *topics = json_object();
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        g_autoptr(json_t) entry =
            g_str_equal(journal_kind(journal, seq), ENTRY_SUBSCRIBED) ? journal_parse(journal, seq) : NULL;
        json_object_set_new(topics, json_string_value(json_object_get(entry, "topic")), json_true());
    }
    return topics;
}

/* Leaves an event only the topics that have had a subscriber. False if that is none. */
static bool narrow_topics(json_t *entry, const json_t *subscribed)
{
    json_t *topics = json_object_get(entry, "topics");
    for (size_t i = json_array_size(topics); i-- > 0;)
        if (!json_object_get(subscribed, json_string_value(json_array_get(topics, i))))
            json_array_remove(topics, i);
    return !topics || json_array_size(topics) > 0;
}

json_t *evidence_entries(const struct journal *journal, const char *kind)
{
    g_autoptr(json_t) subscribed = subscribed_topics(journal);
    json_t *entries = json_array();
    unsigned troubles = 0, related = 0;
    for (int64_t seq = journal_last(journal); seq >= journal_first(journal); seq--) {
        bool relates = related < RELATED_ENTRIES && g_strcmp0(journal_kind(journal, seq), kind) == 0;
        if (!relates && !(troubles < TROUBLE_ENTRIES && is_trouble(journal, seq)))
            continue;
        g_autoptr(json_t) entry = journal_parse(journal, seq);
        if (!narrow_topics(entry, subscribed))
            continue;
        related += relates;
        troubles += !relates;
        json_array_insert_new(entries, 0, summarize(entry));
    }
    return entries;
}

bool evidence_has_text(const struct journal *journal, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    jw_string(quoted, text);
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        size_t length;
        const char *line = journal_line(journal, seq, &length);
        if (!g_str_equal(journal_kind(journal, seq), ENTRY_STEP) &&
            memmem(line, length, quoted->str + 1, quoted->len - 2))
            return true;
    }
    return false;
}

void evidence_gather_warnings(const struct journal *journal, json_t *warnings)
{
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        g_autoptr(json_t) entry =
            g_str_equal(journal_kind(journal, seq), ENTRY_LOG) ? journal_parse(journal, seq) : NULL;
        if (g_strcmp0(json_string_value(json_object_get(entry, "level")), "warning") == 0)
            json_object_set_new(warnings, json_string_value(json_object_get(entry, "text")), json_true());
    }
}

void evidence_print_warnings(json_t *warnings)
{
    for (void *each = json_object_iter(warnings); each; each = json_object_iter_next(warnings, each))
        printable_printf(stderr, "warning: %s\n", json_object_iter_key(each));
}
