/* orgsim explain: tells the story of an event from a journal. */
#include "base/printable.h"
#include "cli/command.h"
#include "conformance/checker/story.h"
#include "conformance/import/series.h"
#include "wire/entry.h"
#include "wire/record_id.h"

#include <stdio.h>

struct journal_search {
    const char *key;
    struct checker *checker;
    size_t entries;
    bool written; /* the key is in the entry of a write */
};

static void read_entry(struct journal_search *search, const json_t *entry)
{
    const char *kind = json_string_value(json_object_get(entry, "kind"));
    search->entries += kind && json_object_get(entry, "at");
    checker_read(search->checker, entry);
    if (g_strcmp0(kind, ENTRY_WRITTEN) != 0)
        return;
    const json_t *changes = json_object_get(entry, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const char *id = json_string_value(json_object_get(json_array_get(changes, i), "id"));
        search->written |=
            id && strlen(search->key) >= RECORD_ID_SHORT_LENGTH && g_str_has_prefix(id, search->key);
    }
}

/* A journal is a line for each entry, or the control API's reply. */
static void read_value(json_t *value, void *search)
{
    const json_t *entries = json_is_array(value) ? value : json_object_get(value, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++)
        read_entry(search, json_array_get(entries, i));
    read_entry(search, value);
}

static bool explain(const char *path, const char *key, GError **error)
{
    g_autoptr(Checker) checker = checker_new();
    g_autoptr(GString) story = g_string_new(NULL);
    struct journal_search search = {key, checker};
    checker_follow(checker, key);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) && !series_read(path, read_value, &search, error))
        return false;
    if (search.entries == 0)
        return fail(error, FAIL_INPUT,
                    "%s is not a journal; `orgsim run --report DIR` writes one as DIR/journals/NAME.jsonl",
                    path);
    if (checker_tell(checker, story))
        printable_printf(stdout, "%s", story->str);
    else if (search.written)
        printable_printf(
            stdout,
            "%s was written, but no event came of it.\nRemedy: list its object under changeDataCapture, "
            "or check "
            "that the PushTopic's query selects the record and the field that changed.\n",
            key);
    else
        return fail(error, FAIL_CHECK,
                    "%s: no event has %s as a record ID, replay ID, event ID or transaction key", path, key);
    return true;
}

int command_explain(int argc, char **argv)
{
    static const struct command_usage usage = {
        "JOURNAL RECORD-ID|REPLAY-ID|EVENT-ID|TRANSACTION-KEY|EXTERNAL-ID",
        "orgsim explain report/journals/ticket.jsonl 001000000000001AAA", 2, 2};
    g_autoptr(GError) error = NULL;
    return command_parse(&usage, NULL, &argc, &argv, &error) && explain(argv[1], argv[2], &error)
               ? 0
               : command_fail(error);
}
