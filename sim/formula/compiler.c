/* Makes the terms of a formula: finds what each name means, and checks the types of each call. */
#include "sim/formula/compiler.h"

#include "base/instant.h"
#include "base/node.h"

#include <string.h>

/* A long chain of `&` makes a deep tree from a flat text. */
enum { MAX_TREE_DEPTH = 1000, MAX_PATH_STEPS = 15, DAYS_FROM_1900_TO_1970 = 25567 };

G_DEFINE_QUARK(orgsim - formula, formula_error)

void *compiler_fail(struct compiler *compiler, enum formula_error code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(compiler->error, g_error_new_valist(FORMULA_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return NULL;
}

void *compiler_keep(struct compiler *compiler, void *block)
{
    g_ptr_array_add(compiler->formula->blocks, block);
    return block;
}

/* Copies `term` and its list of arguments. */
static const struct term *add(struct compiler *compiler, struct term term)
{
    for (size_t i = 0; i < term.arg_count; i++)
        term.depth = MAX(term.depth, term.args[i]->depth + 1);
    if (++compiler->term_count > FORMULA_MAX_TERMS || term.depth > MAX_TREE_DEPTH)
        return compiler_fail(compiler, FORMULA_INVALID, "it is too large, with the formulas that it names");
    if (term.read.record != FORMULA_OWN || (term.function && term.function->flags & FUNCTION_READS_CLOCK))
        compiler->formula->is_local = false;
    term.args = compiler_keep(compiler, g_memdup2(term.args, term.arg_count * sizeof(struct term *)));
    return compiler_keep(compiler, g_memdup2(&term, sizeof term));
}

const struct term *compiler_constant(struct compiler *compiler, enum term_type type, struct datum constant)
{
    return add(compiler, (struct term){.type = type, .constant = constant});
}

static const char *type_name(enum term_type type)
{
    static const char *const names[] = {
        [TYPE_NULL] = "null", [TYPE_BOOLEAN] = "checkbox",   [TYPE_NUMBER] = "number", [TYPE_TEXT] = "text",
        [TYPE_DATE] = "date", [TYPE_DATE_TIME] = "dateTime", [TYPE_TIME] = "time"};
    return names[type];
}

static enum term_type type_of(enum field_type type)
{
    switch (type) {
    case FIELD_CHECKBOX:
        return TYPE_BOOLEAN;
    case FIELD_DATE:
        return TYPE_DATE;
    case FIELD_DATE_TIME:
        return TYPE_DATE_TIME;
    case FIELD_TIME:
        return TYPE_TIME;
    default:
        return field_types[type].kind == VALUE_TEXT ? TYPE_TEXT : TYPE_NUMBER;
    }
}

/* Whether a term may stand where `*wanted` is; TYPE_NULL there is settled by the first term that has a type.
 */
static bool unify(enum term_type *wanted, const struct term *term)
{
    if (*wanted == TYPE_NULL)
        *wanted = term->type;
    return term->type == TYPE_NULL || term->type == *wanted;
}

/* CASE(value, match, result, ..., else) */
static bool fits_case(struct term *call)
{
    enum term_type matched = TYPE_NULL;
    call->type = TYPE_NULL;
    for (size_t i = 0; i < call->arg_count; i++) {
        bool is_result = i > 0 && (i % 2 == 0 || i == call->arg_count - 1);
        if (!unify(is_result ? &call->type : &matched, call->args[i]))
            return false;
    }
    return call->arg_count >= 4 && call->arg_count % 2 == 0;
}

/* Sets the call's type if its arguments fit its function. */
static bool fits(struct term *call)
{
    const char *letter = call->function->signature;
    if (!letter)
        return fits_case(call);
    enum term_type any = TYPE_NULL;
    bool optional = false;
    for (size_t i = 0; i < call->arg_count; i++) {
        optional |= *letter == '?';
        letter += (*letter == '?') - (*letter == '+');
        enum term_type fixed = (enum term_type) * letter;
        if (*letter == '>' || !unify(*letter == 'a' ? &any : &fixed, call->args[i]))
            return false;
        letter++;
    }
    char result = strchr(letter, '>')[1];
    call->type = result == 'a' ? any : (enum term_type)result;
    return optional || strchr("?+>", *letter);
}

static void *fail_types(struct compiler *compiler, const char *name, const struct term *call)
{
    g_autoptr(GString) types = g_string_new(NULL);
    for (size_t i = 0; i < call->arg_count; i++)
        g_string_append_printf(types, "%s%s", i ? ", " : "", type_name(call->args[i]->type));
    return compiler_fail(compiler, FORMULA_INVALID, "%s cannot take (%s)", name, types->str);
}

const struct term *compiler_call(struct compiler *compiler, const char *name, const struct term *const *args,
                                 size_t count)
{
    static const struct function *const tables[] = {logic_functions, number_functions, text_functions,
                                                    date_functions};
    struct term call = {.args = (const struct term **)args, .arg_count = count};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const struct function *row = tables[i]; row->name; row++) {
            if (g_ascii_strcasecmp(row->name, name) != 0)
                continue;
            if (row->flags & FUNCTION_IN_SAVE && !compiler->source->in_save)
                return compiler_fail(compiler, FORMULA_UNSUPPORTED,
                                     "%s works only in validation rules and defaults", row->name);
            call.function = row;
            if (fits(&call))
                return add(compiler, call);
        }
    }
    if (call.function)
        return fail_types(compiler, call.function->name, &call);
    return compiler_fail(compiler, FORMULA_UNSUPPORTED, "the %s %s is not simulated",
                         name[0] == '$' ? "variable" : "function", name);
}

static const struct term *check_result(struct compiler *compiler, const struct term *term,
                                       enum field_type type)
{
    enum term_type wanted = type_of(type);
    if (!term || unify(&wanted, term))
        return term;
    return compiler_fail(compiler, FORMULA_INVALID, "it gives a %s where a %s is wanted",
                         type_name(term->type), type_name(wanted));
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth. */
static const struct term *read_formula_field(const struct formula_scope *at, const struct field *field)
{
    for (const struct formula_scope *outer = at; outer; outer = outer->outer)
        if (outer->field == field)
            return compiler_fail(at->compiler, FORMULA_INVALID, "%s depends on itself", field->name);
    struct formula_scope inner = *at;
    inner.outer = at;
    inner.field = field;
    inner.blanks_as_zero = field->flags & FIELD_BLANKS_AS_ZERO;
    const struct term *term = check_result(at->compiler, formula_parse(&inner, field->formula), field->type);
    if (!term || !at->id || !(term->type == TYPE_TEXT || term->type == TYPE_NUMBER))
        return term;
    /* A parent that is missing has no values, even if its formula would give one. */
    const struct term *missing = compiler_call(at->compiler, "ISBLANK", &at->id, 1);
    const struct term *null = missing ? compiler_constant(at->compiler, TYPE_NULL, NULL_DATUM) : NULL;
    return null ? compiler_call(at->compiler, "IF", (const struct term *[]){missing, null, term}, 3) : NULL;
}

/* `at` says which record has the field. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static const struct term *read_field(const struct formula_scope *at, const struct field *field)
{
    if (field->read_roll_ups)
        at->compiler->formula->is_local = false;
    else if (field->formula)
        return read_formula_field(at, field);
    if (!field_is_stored(field))
        return compiler_fail(at->compiler, FORMULA_UNSUPPORTED, "%s can be used only through its parts",
                             field->name);
    const struct term *id = at->id;
    struct term term = {
        .type = type_of(field->type), .args = &id, .arg_count = id != NULL, .read = at->record};
    term.read.object = at->object;
    term.read.field = field;
    term.blank_as_zero = at->blanks_as_zero && term.type == TYPE_NUMBER;
    return add(at->compiler, term);
}

/* Moves `at` along a relationship such as `Account` or `Owner:User`. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool follow(struct formula_scope *at, const char *step)
{
    g_autofree char *name = g_strndup(step, strcspn(step, ":"));
    const char *type = step[strlen(name)] ? step + strlen(name) + 1 : NULL;
    const struct field *lookup = object_relationship(at->object, name);
    if (!lookup)
        return compiler_fail(at->compiler, FORMULA_INVALID, "%s has no relationship %s", at->object->name,
                             name);
    type = !type ? lookup->reference_to[0] : g_ascii_strcasecmp(type, "Queue") == 0 ? "Group" : type;
    const struct object *parent = meta_object(at->compiler->source->meta, type);
    if (!parent)
        return compiler_fail(at->compiler, FORMULA_UNSUPPORTED, "the org has no object %s", type);
    at->id = read_field(at, lookup);
    at->object = parent;
    at->record = (struct formula_read){FORMULA_BY_ID};
    return at->id;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static const struct term *read_path(struct formula_scope at, char **steps)
{
    for (; steps[0] && steps[1]; steps++)
        if (!follow(&at, steps[0]))
            return NULL;
    const struct field *field = steps[0] ? object_field(at.object, steps[0]) : NULL;
    if (!field)
        return compiler_fail(at.compiler, FORMULA_INVALID, "%s has no field %s", at.object->name,
                             steps[0] ? steps[0] : "without a name");
    return read_field(&at, field);
}

/* `$Setup.OBJECT.FIELD` and `$CustomMetadata.TYPE.RECORD.FIELD`, from the second step on. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static const struct term *read_setup(struct formula_scope at, char **steps, bool is_metadata)
{
    at.object = meta_object(at.compiler->source->meta, steps[0]);
    unsigned kind = is_metadata ? OBJECT_CUSTOM_METADATA : OBJECT_HIERARCHY_SETTING;
    if (!at.object || !(at.object->flags & kind) || !steps[1])
        return compiler_fail(at.compiler, FORMULA_INVALID, "%s is not a %s of the org, followed by a field",
                             steps[0], is_metadata ? "custom metadata type" : "hierarchy setting");
    at.id = NULL;
    at.record = (struct formula_read){is_metadata ? FORMULA_METADATA : FORMULA_SETTING,
                                      compiler_keep(at.compiler, g_strdup(steps[1]))};
    return read_path(at, steps + 1 + is_metadata);
}

static const struct term *read_label(struct compiler *compiler, const char *name)
{
    node_foreach (compiler->source->labels, entry)
        if (g_ascii_strcasecmp(entry->key->text, name) == 0)
            return compiler_constant(
                compiler, TYPE_TEXT,
                TEXT_DATUM(compiler_keep(compiler, g_strdup(node_text(entry->value, NULL, "")))));
    return compiler_fail(compiler, FORMULA_INVALID, "the org has no label %s", name);
}

static bool is(const char *name, const char *other)
{
    return g_ascii_strcasecmp(name, other) == 0;
}

/* `$Api.Partner_Server_URL_260` and the like. An org answers under any host name and a formula has no request
 * to take one from, so the host is one that is reserved for examples. */
static const struct term *read_server_url(struct compiler *compiler, const char *name)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(Partner|Enterprise)_Server_URL_(\\d{1,3})(\\d)$", name, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 4)
        return compiler_fail(compiler, FORMULA_UNSUPPORTED, "the variable $Api.%s is not simulated", name);
    char *start = g_strdup_printf("https://orgsim.example/services/Soap/%c/%s.%s/",
                                  is(parts[1], "Partner") ? 'u' : 'c', parts[2], parts[3]);
    const struct term *text =
        compiler_constant(compiler, TYPE_TEXT, TEXT_DATUM(compiler_keep(compiler, start)));
    return text ? compiler_call(compiler, "$Api", &text, 1) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static const struct term *read_global(struct formula_scope at, char **steps)
{
    struct compiler *compiler = at.compiler;
    const char *name = steps[0];
    if (is(name, "$Label"))
        return read_label(compiler, steps[g_strv_length(steps) - 1]);
    if (is(name, "$Setup") || is(name, "$CustomMetadata"))
        return read_setup(at, steps + 1, !is(name, "$Setup"));
    if (is(name, "$Api"))
        return read_server_url(compiler, steps[1]);
    if (is(name, "$RecordType"))
        return follow(&at, name + 1) ? read_path(at, steps + 1) : NULL;
    /* No user has a custom permission, since none can be given. */
    if (is(name, "$Permission"))
        return compiler_constant(compiler, TYPE_BOOLEAN, NUMBER_DATUM(false));
    if (is(name, "$System") && is(steps[1], "OriginDateTime"))
        return compiler_constant(compiler, TYPE_DATE_TIME, NUMBER_DATUM(-DAYS(DAYS_FROM_1900_TO_1970)));

    /* The rest are functions that give the ID of a record. */
    bool is_users_parent = is(name, "$Profile") || is(name, "$UserRole");
    at.id = compiler_call(compiler, is_users_parent ? "$User" : name, NULL, 0);
    at.object = meta_object(compiler->source->meta, is(name, "$Organization") ? "Organization" : "User");
    at.record = (struct formula_read){FORMULA_BY_ID};
    return at.id && (!is_users_parent || follow(&at, name + 1)) ? read_path(at, steps + 1) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
const struct term *compiler_name(const struct formula_scope *scope, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    if (g_strv_length(steps) > MAX_PATH_STEPS)
        return compiler_fail(scope->compiler, FORMULA_INVALID, "%s has more than %d steps", path,
                             MAX_PATH_STEPS);
    return (path[0] == '$' && steps[1] ? read_global : read_path)(*scope, steps);
}

struct formula *formula_compile(const struct formula_source *source, GError **error)
{
    g_autoptr(Formula) formula = g_new(struct formula, 1);
    *formula = (struct formula){
        .result = source->result, .is_local = true, .blocks = g_ptr_array_new_with_free_func(g_free)};
    struct compiler compiler = {.source = source, .formula = formula, .error = error};
    const struct formula_scope scope = {
        .compiler = &compiler, .object = source->object, .blanks_as_zero = source->blanks_as_zero};
    formula->root = check_result(&compiler, formula_parse(&scope, source->text), source->result);
    return formula->root ? g_steal_pointer(&formula) : NULL;
}

bool formula_is_local(const struct formula *formula)
{
    return formula->is_local;
}

void formula_free(struct formula *formula)
{
    if (formula)
        g_ptr_array_unref(formula->blocks);
    g_free(formula);
}
