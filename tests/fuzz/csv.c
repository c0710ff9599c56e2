/* The input is a CSV file. Each cell is also read as every kind of number, date and checkbox. */
#include "base/csv.h"
#include "sim/load/spelling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is written as one cell is one row to the Bulk API, and reads back the same. */
static void check_round_trip(const char *text)
{
    g_autoptr(GString) row = g_string_new(NULL);
    csv_append_quoted(row, text);
    g_assert(csv_row_end(row->str, row->str + row->len) == row->str + row->len);
    g_auto(Csv) csv = {0};
    csv_init(&csv, "fuzz.csv", row->str, ',');
    csv.is_strict = true;
    bool is_read = csv_next(&csv, NULL);
    g_assert(is_read && csv.cells->len == 1 && g_str_equal(csv_cell(&csv, 0)->text, text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(GString) out = g_string_new(NULL);
    const struct spelling spelling = {size % 3, size / 3 % 3, size % 2};
    g_auto(Csv) csv = {0};
    csv_init(&csv, "fuzz.csv", text, spelling.comma_separated ? ',' : ';');
    csv.is_strict = size % 5 == 0;
    check_round_trip(text);
    while (csv_next(&csv, NULL) && csv.cells->len)
        for (guint i = 0; i < csv.cells->len; i++)
            for (enum field_type type = FIELD_NUMBER; type <= FIELD_TIME; type++)
                if (spelling_read(&spelling, &(struct field){"F__c", type}, csv_cell(&csv, i), out, NULL))
                    g_assert(g_utf8_validate(out->str, (gssize)out->len, NULL));
    return 0;
}
