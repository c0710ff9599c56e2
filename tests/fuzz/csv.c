/* The input is a CSV file. Each cell is also read as every kind of number, date and checkbox. */
#include "base/csv.h"
#include "sim/load/spelling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(GString) out = g_string_new(NULL);
    const struct spelling spelling = {size % 3, size / 3 % 3, size % 2};
    g_auto(Csv) csv = {0};
    csv_init(&csv, "fuzz.csv", text, spelling.comma_separated ? ',' : ';');
    while (csv_next(&csv, NULL) && csv.cells->len)
        for (guint i = 0; i < csv.cells->len; i++)
            for (enum field_type type = FIELD_NUMBER; type <= FIELD_TIME; type++)
                if (spelling_read(&spelling, &(struct field){"F__c", type}, csv_cell(&csv, i), out, NULL))
                    g_assert(g_utf8_validate(out->str, (gssize)out->len, NULL));
    return 0;
}
