/* The input is a journal, as `orgsim explain` reads it. Every question is then put to the checker. */
#include "conformance/checker/fate.h"
#include "conformance/checker/finding.h"
#include "conformance/checker/story.h"
#include "conformance/import/series.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_entry(const struct series_item *item, void *checker)
{
    if (item->value)
        checker_read(checker, item->value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(Checker) checker = checker_new();
    g_autoptr(GString) out = g_string_new(NULL);
    checker_follow(checker, "001000000000001AAA");
    series_parse(text, (struct place){.file = "fuzz.jsonl"}, read_entry, checker);
    checker_tell(checker, out);
    checker_meets(checker, size % STANDARD_COUNT, 0, out);
    g_autoptr(GArray) outcomes = checker_outcomes(checker, 0);
    for (unsigned i = 0; i < outcomes->len; i++)
        outcome_write_json(&g_array_index(outcomes, struct outcome, i), out);
    return 0;
}
