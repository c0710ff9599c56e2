#include "conformance/evidence.h"

#include "wire/entry.h"

#include <stdio.h>

enum { TROUBLE_ENTRIES = 10, RELATED_ENTRIES = 5, SHOWN_CHARACTERS = 200 };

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

static json_t *shorten(json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach (entry, key, value) {
        g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : jw_dump(value);
        if (g_utf8_strlen(text, -1) <= SHOWN_CHARACTERS)
            continue;
        *g_utf8_offset_to_pointer(text, SHOWN_CHARACTERS) = '\0';
        json_object_set_new(entry, key, json_sprintf("%s...", text));
    }
    return entry;
}

json_t *evidence_entries(const struct journal *journal, const char *kind)
{
    json_t *entries = json_array();
    unsigned troubles = 0, related = 0;
    for (int64_t seq = journal_last(journal); seq >= journal_first(journal); seq--)
        if ((g_strcmp0(journal_kind(journal, seq), kind) == 0 && related++ < RELATED_ENTRIES) ||
            (troubles < TROUBLE_ENTRIES && is_trouble(journal, seq) && ++troubles))
            json_array_insert_new(entries, 0, shorten(journal_parse(journal, seq)));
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
        fprintf(stderr, "warning: %s\n", json_object_iter_key(each));
}
