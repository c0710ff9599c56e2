/* The input is a formula over an Opportunity. It is compiled for each type of result, and run if it fits. */
#include "sim/formula/formula.h"
#include "base/journal.h"
#include "base/rng.h"
#include "sim/org.h"
#include "sim/org_file.h"
#include "sim/records/record.h"

static const struct meta *shared_meta(void)
{
    static struct rng rng;
    static struct org *org;
    if (!org) {
        g_autoptr(Node) definition = org_file_load("default", NULL);
        struct loop *loop = loop_new_virtual(0);
        org = org_new(&(struct org_options){.loop = loop, .journal = journal_new(loop, 0), .rng = &rng},
                      definition, NULL);
    }
    return org->meta;
}

/* Every third field is empty. */
static struct value read_made_up(void *data, const struct formula_read *read)
{
    enum value_kind kind = read->field->index % 3 ? field_kind(read->field) : VALUE_NULL;
    if (kind == VALUE_TEXT)
        return (struct value){kind, .text = "001Sm0000000001IAA"};
    return kind == VALUE_NUMBER ? (struct value){kind, .number = -12.5} : (struct value){kind, .integer = 0};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum field_type types[] = {FIELD_TEXT, FIELD_PERCENT,   FIELD_INTEGER, FIELD_CHECKBOX,
                                            FIELD_DATE, FIELD_DATE_TIME, FIELD_TIME};
    const struct formula_host host = {
        .read = read_made_up, .user_id = "005Sm0000000001IAA", .org_id = "00DSm0000000001MAA"};
    g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
    g_autoptr(GString) room = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const struct formula_source source = {.meta = shared_meta(),
                                              .object = meta_object(shared_meta(), "Opportunity"),
                                              .text = text,
                                              .result = types[i],
                                              .in_save = true};
        g_autoptr(Formula) formula = formula_compile(&source, NULL);
        struct value value = {VALUE_NULL};
        if (formula)
            formula_evaluate(formula, &host, &value, room);
        g_assert(value.kind == VALUE_NULL || value.kind == field_types[types[i]].kind);
        g_assert(value.kind != VALUE_TEXT || g_utf8_validate(value.text, -1, NULL));
    }
    return 0;
}
