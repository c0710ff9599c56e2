/* Compiles an object's formulas, validation rules and roll-ups when they are first needed. What cannot be
 * computed is left out, so that its field is an ordinary read-only one. */
#include "base/node.h"
#include "sim/records/store.h"
#include "sim/warning.h"

/* A failure is told only while a definition is being checked, which is when `is_checking` is set. */
struct automation_build {
    struct records *records;
    bool is_checking;
    GError *error; /* the first refusal */
};

static void tell(struct automation_build *build, struct origin origin, const struct object *object,
                 const char *name, const char *consequence, const GError *why)
{
    struct records *records = build->records;
    if (!build->is_checking || origin.strictness == STRICTNESS_SILENT || build->error)
        return;
    if (origin.strictness == STRICTNESS_REFUSES && why->code == FORMULA_INVALID) {
        node_fail(origin.at, &build->error, "%s.%s: %s", object->name, name, why->message);
        return;
    }
    char *text = g_strdup_printf("%s.%s %s: %s", object->name, name, consequence, why->message);
    if (!g_hash_table_contains(records->warned, text))
        warn_user(records->env.journal, origin.at, "%s", text);
    g_hash_table_add(records->warned, text);
}

static struct formula *compile(const struct records *records, struct formula_source source, GError **error)
{
    source.meta = records->meta;
    source.labels = records->labels;
    return formula_compile(&source, error);
}

static void add_field(struct automation_build *build, struct automation *automation,
                      const struct field *field)
{
    const char *text = field->formula        ? field->formula
                       : field->save_formula ? field->save_formula
                                             : field->default_formula;
    if (!text)
        return;
    g_autoptr(GError) why = NULL;
    struct formula *formula =
        compile(build->records,
                (struct formula_source){.object = automation->object,
                                        .text = text,
                                        .result = field->type,
                                        .blanks_as_zero = field->flags & FIELD_BLANKS_AS_ZERO,
                                        .in_save = !field->formula},
                &why);
    if (!formula)
        tell(build, field->origin, automation->object, field->name,
             field->formula ? "is not computed" : "has no default", why);
    else if (field->formula)
        automation->on_read[field->index] = formula;
    else
        g_array_append_vals(automation->on_save, &(struct computation){.formula = formula, .field = field},
                            1);
}

static void add_rule(struct automation_build *build, struct automation *automation,
                     const struct validation_rule *rule)
{
    g_autoptr(GError) why = NULL;
    struct formula *formula = compile(
        build->records,
        (struct formula_source){
            .object = automation->object, .text = rule->formula, .result = FIELD_CHECKBOX, .in_save = true},
        &why);
    if (formula)
        g_array_append_vals(automation->rules, &(struct computation){.formula = formula, .rule = rule}, 1);
    else
        tell(build, rule->origin, automation->object, rule->name, "is not enforced", why);
}

static void summary_clear(void *data)
{
    struct summary *summary = data;
    formula_free(summary->value);
    formula_free(summary->where);
}

static bool refuse(GError **error, const char *text)
{
    g_set_error_literal(error, FORMULA_ERROR, FORMULA_INVALID, text);
    return false;
}

/* A total is kept up to date by the writes of its children alone, so nothing else may bear on it. */
static bool compile_part(const struct records *records, const struct summary *summary, const char *text,
                         enum field_type type, struct formula **formula, GError **error)
{
    if (!text)
        return true;
    *formula = compile(
        records, (struct formula_source){.object = summary->child, .text = text, .result = type}, error);
    return *formula && (formula_is_local(*formula) || summary->field->read_roll_ups ||
                        refuse(error, "a roll-up can use only a child's own fields, and no clock"));
}

/* The caller clears `summary`, whatever the result. */
static bool compile_summary(const struct records *records, struct summary *summary, GError **error)
{
    const struct roll_up *roll_up = summary->roll_up;
    if (!*roll_up->child || !*roll_up->lookup)
        return refuse(error, "a roll-up needs `object` and `lookup`");
    summary->child = meta_object(records->meta, roll_up->child);
    summary->lookup = summary->child ? object_field(summary->child, roll_up->lookup) : NULL;
    if (!summary->lookup || summary->lookup->formula || !field_refers_to(summary->lookup, summary->parent)) {
        g_set_error(error, FORMULA_ERROR, FORMULA_INVALID, "%s.%s is not a lookup to %s", roll_up->child,
                    roll_up->lookup, summary->parent->name);
        return false;
    }
    bool is_moment = summary->field->type == FIELD_DATE || summary->field->type == FIELD_DATE_TIME;
    if ((roll_up->function == ROLL_UP_COUNT) != !roll_up->value)
        return refuse(error, "a count takes no `field`, and the other functions need one");
    if (is_moment && roll_up->function <= ROLL_UP_SUM)
        return refuse(error, "a count or a sum is a number");
    return compile_part(records, summary, roll_up->value, summary->field->type, &summary->value, error) &&
           compile_part(records, summary, roll_up->where, FIELD_CHECKBOX, &summary->where, error);
}

static void add_summary(const struct records *records, GArray *summaries, const struct object *child,
                        struct summary summary)
{
    if (g_ascii_strcasecmp(summary.roll_up->child, child->name) != 0)
        return;
    if (compile_summary(records, &summary, NULL))
        g_array_append_val(summaries, summary);
    else
        summary_clear(&summary);
}

static void add_summaries(const struct records *records, struct automation *automation,
                          const struct object *parent)
{
    for (size_t i = 0; parent->flags & OBJECT_HAS_ROLL_UPS && i < parent->field_count; i++) {
        const struct field *field = parent->fields[i];
        if (field->roll_up)
            add_summary(records, automation->summaries, automation->object,
                        (struct summary){.parent = parent, .field = field, .roll_up = field->roll_up});
    }
}

static void computation_clear(void *computation)
{
    formula_free(((struct computation *)computation)->formula);
}

static GArray *list_new(guint size, GDestroyNotify clear)
{
    GArray *list = g_array_new(false, false, size);
    g_array_set_clear_func(list, clear);
    return list;
}

static struct automation *automation_new(struct automation_build *build, const struct object *object)
{
    const struct meta *meta = build->records->meta;
    struct automation *automation = g_new(struct automation, 1);
    *automation = (struct automation){
        .object = object,
        .on_read = g_new0(struct formula *, object->field_count),
        .on_save = list_new(sizeof(struct computation), computation_clear),
        .rules = list_new(sizeof(struct computation), computation_clear),
        .summaries = list_new(sizeof(struct summary), summary_clear),
    };
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        if (!field->formula || build->is_checking)
            add_field(build, automation, field);
        if (field->type == FIELD_BLOB && !automation->blob)
            automation->blob = field;
    }
    automation->has_on_read = build->is_checking;
    for (const struct validation_rule *rule = object->rules; rule && rule->name; rule++)
        add_rule(build, automation, rule);
    for (size_t i = 0; i < meta_count(meta); i++)
        add_summaries(build->records, automation, meta_at(meta, i));
    return automation;
}

static void automation_free(struct automation *automation)
{
    for (size_t i = 0; i < automation->object->field_count; i++)
        formula_free(automation->on_read[i]);
    g_free(automation->on_read);
    g_array_unref(automation->on_save);
    g_array_unref(automation->rules);
    g_array_unref(automation->summaries);
    g_clear_pointer(&automation->read_summaries, g_array_unref);
    g_free(automation);
}

static struct automation *need(struct automation_build *build, const struct object *object)
{
    GHashTable *all = build->records->automations;
    struct automation *automation = g_hash_table_lookup(all, object);
    if (!automation)
        g_hash_table_insert(all, (void *)object, automation = automation_new(build, object));
    return automation;
}

const struct automation *automation_of(struct records *records, const struct object *object)
{
    const struct automation *last = records->last_automation;
    if (!last || last->object != object)
        records->last_automation = need(&(struct automation_build){records}, object);
    return records->last_automation;
}

const struct formula *automation_formula(struct records *records, const struct object *object,
                                         const struct field *field)
{
    struct automation *automation = (struct automation *)automation_of(records, object);
    for (size_t i = 0; !automation->has_on_read && i < object->field_count; i++)
        if (object->fields[i]->formula)
            add_field(&(struct automation_build){records}, automation, object->fields[i]);
    automation->has_on_read = true;
    return automation->on_read[field->index];
}

const GArray *automation_read_summaries(struct records *records, const struct object *child)
{
    struct automation *automation = (struct automation *)automation_of(records, child);
    if (automation->read_summaries)
        return automation->read_summaries;
    automation->read_summaries = list_new(sizeof(struct summary), summary_clear);
    for (size_t i = 0; i < meta_count(records->meta); i++) {
        const struct object *parent = meta_at(records->meta, i);
        for (size_t k = 0; k < parent->field_count; k++)
            for (const struct roll_up *each = parent->fields[k]->read_roll_ups; each && each->child; each++)
                add_summary(records, automation->read_summaries, child,
                            (struct summary){.parent = parent, .field = parent->fields[k], .roll_up = each});
    }
    return automation->read_summaries;
}

GHashTable *automation_table_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)automation_free);
}

void automation_forget(struct records *records)
{
    g_hash_table_remove_all(records->automations);
    records->last_automation = NULL;
}

static void check_object(struct automation_build *build, const struct object *object)
{
    need(build, object);
    for (size_t i = 0; i < object->field_count; i++) {
        struct summary summary = {
            .parent = object, .field = object->fields[i], .roll_up = object->fields[i]->roll_up};
        g_autoptr(GError) why = NULL;
        if (summary.roll_up && !compile_summary(build->records, &summary, &why))
            tell(build, summary.field->origin, object, summary.field->name, "is not computed", why);
        summary_clear(&summary);
    }
    for (const struct validation_rule *rule = object->rules; rule && rule->name && !build->error; rule++)
        if (rule->field && rule->origin.strictness == STRICTNESS_REFUSES)
            object_need_field(object, rule->field, rule->origin.at, &build->error);
}

static void check_event(struct automation_build *build, const struct object *event)
{
    const GError why = {FORMULA_ERROR, FORMULA_UNSUPPORTED,
                        "the formulas of platform events are not simulated"};
    for (size_t i = 0; i < event->field_count; i++)
        if (event->fields[i]->default_formula)
            tell(build, event->fields[i]->origin, event, event->fields[i]->name, "has no default", &why);
}

bool automation_prepare(struct records *records, const struct node *definition, GError **error)
{
    const struct node *labels = node_get(definition, "labels");
    node_unref(records->earlier_labels);
    records->earlier_labels = records->labels;
    records->labels = labels ? node_ref(labels) : NULL;
    automation_forget(records);
    struct automation_build build = {.records = records, .is_checking = true};
    node_foreach (node_get(definition, "objects"), entry)
        if (!node_is(entry->value, NODE_NULL))
            check_object(&build, meta_find(records->meta, entry->key->text));
    node_foreach (node_get(definition, "events"), entry)
        if (!node_is(entry->value, NODE_NULL))
            check_event(&build, meta_find(records->meta, entry->key->text));
    if (build.error)
        g_propagate_error(error, build.error);
    return !build.error;
}
