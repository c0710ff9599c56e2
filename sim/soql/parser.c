/* A recursive descent with one token of lookahead.
 *
 * The first error is kept and turns the rest of the text into its end, so every loop stops and no rule has to
 * check on the ones it calls. */
#include "sim/soql/parser.h"

#include "sim/soql/lexer.h"
#include "sim/soql/period.h"
#include "sim/soql/search_terms.h"

#include <math.h>
#include <string.h>

enum {
    MAX_QUERY_CHARACTERS = 100000,
    MAX_CONDITION_CHARACTERS = 131072,
    MAX_DEPTH = 100,
    MAX_COMPARISONS = 2000,
    MAX_PERIOD_COUNT = 100000,
    MAX_SUBTOTAL_FIELDS = 3,
};

struct parser {
    struct soql_tree *tree;
    struct soql_token token;
    GError *error;
    int depth;
    int comparisons;
};

static const char *const function_names[] = {
    [SOQL_PLAIN] = "",
    [SOQL_COUNT] = "count",
    [SOQL_COUNT_DISTINCT] = "count_distinct",
    [SOQL_SUM] = "sum",
    [SOQL_AVG] = "avg",
    [SOQL_MIN] = "min",
    [SOQL_MAX] = "max",
    [SOQL_FIELDS] = "fields",
    [SOQL_TO_LABEL] = "tolabel",
    [SOQL_CONVERT_CURRENCY] = "convertcurrency",
    [SOQL_DISTANCE] = "distance",
    [SOQL_GROUPING] = "grouping",
    [SOQL_CALENDAR_YEAR] = "calendar_year",
    [SOQL_CALENDAR_QUARTER] = "calendar_quarter",
    [SOQL_CALENDAR_MONTH] = "calendar_month",
    [SOQL_DAY_IN_MONTH] = "day_in_month",
    [SOQL_DAY_IN_WEEK] = "day_in_week",
    [SOQL_DAY_IN_YEAR] = "day_in_year",
    [SOQL_DAY_ONLY] = "day_only",
    [SOQL_HOUR_IN_DAY] = "hour_in_day",
    [SOQL_FISCAL_YEAR] = "fiscal_year",
    [SOQL_FISCAL_QUARTER] = "fiscal_quarter",
    [SOQL_FISCAL_MONTH] = "fiscal_month",
    [SOQL_WEEK_IN_MONTH] = "week_in_month",
    [SOQL_WEEK_IN_YEAR] = "week_in_year",
};

static const char *const reserved_words[] = {
    "AND",   "ASC", "DESC", "EXCLUDES", "FOR",    "FROM", "GROUP", "HAVING", "IN",    "INCLUDES", "LIKE",
    "LIMIT", "NOT", "NULL", "NULLS",    "OFFSET", "OR",   "ORDER", "SELECT", "USING", "WHERE",    "WITH",
};

static const struct {
    const char *spelling;
    enum soql_operator op;
} operators[] = {
    {"=", SOQL_EQUAL},       {"!=", SOQL_NOT_EQUAL},      {"<>", SOQL_NOT_EQUAL},      {"<", SOQL_LESS},
    {"<=", SOQL_LESS_EQUAL}, {">", SOQL_GREATER},         {">=", SOQL_GREATER_EQUAL},  {"LIKE", SOQL_LIKE},
    {"IN", SOQL_IN},         {"INCLUDES", SOQL_INCLUDES}, {"EXCLUDES", SOQL_EXCLUDES},
};

static struct soql_select *parse_select(struct parser *p);
static struct soql_condition *parse_condition(struct parser *p);

static size_t offset_of(const struct parser *p, const char *place)
{
    return (size_t)(place - p->tree->text);
}

static void fail(struct parser *p, enum sf_code code, const char *place, const char *message)
{
    if (!p->error)
        soql_fail_at(&p->error, code, p->tree->text, offset_of(p, place), "%s", message);
    p->token = soql_scan(strchr(place, '\0'));
}

static void fail_token(struct parser *p, struct soql_token token)
{
    g_autofree char *message = token.type == SOQL_TOKEN_END ? g_strdup("unexpected token: '<EOF>'")
                                                            : g_strdup_printf("unexpected token: '%.*s'",
                                                                              (int)token.length, token.start);
    fail(p, SF_MALFORMED_QUERY, token.start, message);
}

static void fail_too_complicated(struct parser *p)
{
    fail(p, SF_QUERY_TOO_COMPLICATED, p->token.start, sf_row(SF_QUERY_TOO_COMPLICATED)->text);
}

static struct soql_token advance(struct parser *p)
{
    struct soql_token taken = p->token;
    p->token = soql_scan(taken.start + taken.length);
    return taken;
}

static bool take(struct parser *p, const char *spelling)
{
    if (!soql_token_is(p->token, spelling))
        return false;
    advance(p);
    return true;
}

static void expect(struct parser *p, const char *spelling)
{
    if (!take(p, spelling))
        fail_token(p, p->token);
}

static bool at_name(const struct parser *p)
{
    if (p->token.type != SOQL_TOKEN_WORD)
        return false;
    char initial = g_ascii_toupper(p->token.start[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(reserved_words); i++)
        if (reserved_words[i][0] == initial && soql_token_is(p->token, reserved_words[i]))
            return false;
    return true;
}

static const char *take_word(struct parser *p)
{
    if (p->token.type != SOQL_TOKEN_WORD)
        fail_token(p, p->token);
    struct soql_token word = advance(p);
    return memcpy(soql_tree_allocate(p->tree, word.length + 1), word.start, word.length);
}

static const char *parse_name(struct parser *p)
{
    if (!at_name(p))
        fail_token(p, p->token);
    return take_word(p);
}

static int parse_count(struct parser *p, int max)
{
    struct soql_token token = advance(p);
    if (token.length == 0 || strspn(token.start, "0123456789") < token.length) {
        fail_token(p, token);
        return 0;
    }
    guint64 count = g_ascii_strtoull(token.start, NULL, 10);
    if (count <= (guint64)max)
        return (int)count;
    fail(p, SF_NUMBER_OUTSIDE_VALID_RANGE, token.start, "numeric value is out of range");
    return 0;
}

static enum soql_function function_named(const char *name)
{
    for (size_t function = SOQL_COUNT; function < G_N_ELEMENTS(function_names); function++)
        if (g_ascii_strcasecmp(name, function_names[function]) == 0)
            return (enum soql_function)function;
    return SOQL_PLAIN;
}

static struct soql_literal *parse_literal(struct parser *p, bool pattern);

/* Takes the name of a function with its opening parenthesis. A field may have the same name. */
static bool take_call(struct parser *p, const char *name)
{
    return soql_token_is(p->token, name) && soql_token_is(soql_scan(p->token.start + p->token.length), "(") &&
           take(p, name) && take(p, "(");
}

static double parse_degrees(struct parser *p, double most)
{
    struct soql_token token = p->token;
    const struct soql_literal *literal = parse_literal(p, false);
    if (literal->type != SOQL_LITERAL_NUMBER || fabs(literal->number) > most)
        fail_token(p, token);
    return literal->number;
}

/* What follows the field in DISTANCE(). */
static void parse_distance(struct parser *p, struct soql_term *term)
{
    expect(p, ",");
    if (!take_call(p, "GEOLOCATION"))
        fail_token(p, p->token);
    term->latitude = parse_degrees(p, 90);
    expect(p, ",");
    term->longitude = parse_degrees(p, 180);
    expect(p, ")");
    expect(p, ",");
    term->earth_radius = take(p, "'KM'") ? 6371 : take(p, "'MI'") ? 3958.761 : 0;
    if (term->earth_radius == 0)
        fail_token(p, p->token);
}

static struct soql_term parse_term(struct parser *p)
{
    struct soql_term term = {.at = offset_of(p, p->token.start)};
    term.path = parse_name(p);
    if (!soql_token_is(p->token, "("))
        return term;
    term.function = function_named(term.path);
    if (term.function == SOQL_PLAIN)
        fail_token(p, p->token);
    advance(p);
    term.is_local = term.function > SOQL_GROUPING && take_call(p, "CONVERTTIMEZONE");
    term.at = offset_of(p, p->token.start);
    term.path = term.function == SOQL_COUNT && soql_token_is(p->token, ")") ? NULL : parse_name(p);
    if (term.function == SOQL_DISTANCE)
        parse_distance(p, &term);
    if (term.is_local)
        expect(p, ")");
    expect(p, ")");
    return term;
}

static void read_string(struct parser *p, struct soql_token token, bool pattern, struct soql_literal *literal)
{
    char *text = soql_tree_allocate(p->tree, token.length);
    const char *bad = soql_read_string(token, pattern, text);
    if (bad) {
        g_autofree char *message = g_strdup_printf(
            "Invalid string literal %.*s. Illegal character sequence '%.*s' in string literal.",
            (int)token.length, token.start, (int)(g_utf8_next_char(bad + 1) - bad), bad);
        fail(p, SF_MALFORMED_QUERY, token.start, message);
    }
    literal->type = SOQL_LITERAL_STRING;
    literal->text = text;
}

static bool read_word(struct parser *p, struct soql_token word, struct soql_literal *literal)
{
    if (soql_token_is(word, "NULL"))
        return true;
    literal->type = SOQL_LITERAL_BOOLEAN;
    literal->number = soql_token_is(word, "TRUE");
    if (literal->number || soql_token_is(word, "FALSE"))
        return true;
    int n = 0;
    if (soql_period_is_counted(word)) {
        expect(p, ":");
        n = parse_count(p, MAX_PERIOD_COUNT);
    }
    literal->type = SOQL_LITERAL_PERIOD;
    return soql_period_read(word, n, &literal->period);
}

/* Salesforce's lexer gives up where a dateTime lacks its zone, as when a plus sign has become a space. */
static void fail_numeral(struct parser *p, struct soql_token token, const struct soql_literal *literal)
{
    const char *after = token.start + token.length;
    g_autofree char *shown = *after ? g_utf8_substring(after, 0, 1) : g_strdup("<EOF>");
    g_autofree char *message =
        g_strdup_printf("line 1:%zu no viable alternative at character '%s'", offset_of(p, after), shown);
    if (literal->type == SOQL_LITERAL_DATETIME)
        fail(p, SF_MALFORMED_QUERY, token.start, message);
    else
        fail_token(p, token);
}

/* It takes any bare word for a variable. */
static void fail_value(struct parser *p, struct soql_token token)
{
    if (soql_token_is(token, ":") || token.type == SOQL_TOKEN_WORD)
        fail(p, SF_MALFORMED_QUERY, token.start, "Bind variables only allowed in Apex code");
    else
        fail_token(p, token);
}

static struct soql_literal *parse_literal(struct parser *p, bool pattern)
{
    struct soql_literal *literal = soql_tree_allocate(p->tree, sizeof *literal);
    struct soql_token token = advance(p);
    if (token.type == SOQL_TOKEN_STRING)
        read_string(p, token, pattern, literal);
    else if (token.type == SOQL_TOKEN_UNCLOSED)
        fail(p, SF_MALFORMED_QUERY, token.start, "mismatched character '<EOF>' expecting '''");
    else if (token.type == SOQL_TOKEN_NUMERAL && !soql_read_numeral(token, literal))
        fail_numeral(p, token, literal);
    else if (token.type != SOQL_TOKEN_NUMERAL && !read_word(p, token, literal))
        fail_value(p, token);
    return literal;
}

static void open_parenthesis(struct parser *p)
{
    expect(p, "(");
    if (++p->depth > MAX_DEPTH)
        fail_too_complicated(p);
}

static void close_parenthesis(struct parser *p)
{
    p->depth--;
    expect(p, ")");
}

static enum soql_operator parse_operator(struct parser *p)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (take(p, operators[i].spelling))
            return operators[i].op;
    expect(p, "NOT");
    expect(p, "IN");
    return SOQL_NOT_IN;
}

static void parse_list(struct parser *p, struct soql_condition *comparison)
{
    open_parenthesis(p);
    if (comparison->op <= SOQL_NOT_IN && soql_token_is(p->token, "SELECT")) {
        comparison->subselect = parse_select(p);
    } else {
        struct soql_literal **tail = &comparison->literals;
        do {
            *tail = parse_literal(p, false);
            tail = &(*tail)->next;
        } while (take(p, ","));
    }
    close_parenthesis(p);
}

static struct soql_condition *parse_operand(struct parser *p)
{
    if (soql_token_is(p->token, "(")) {
        open_parenthesis(p);
        struct soql_condition *inner = parse_condition(p);
        close_parenthesis(p);
        return inner;
    }
    if (++p->comparisons > MAX_COMPARISONS)
        fail_too_complicated(p);
    struct soql_condition *comparison = soql_tree_allocate(p->tree, sizeof *comparison);
    comparison->term = parse_term(p);
    comparison->op = parse_operator(p);
    if (comparison->op >= SOQL_IN)
        parse_list(p, comparison);
    else
        comparison->literals = parse_literal(p, comparison->op == SOQL_LIKE);
    return comparison;
}

static struct soql_condition *combine(struct parser *p, enum soql_operator op,
                                      struct soql_condition *operands)
{
    struct soql_condition *condition = soql_tree_allocate(p->tree, sizeof *condition);
    *condition = (struct soql_condition){.op = op, .operands = operands};
    return condition;
}

/* SOQL has no precedence: AND, OR and NOT meet only across parentheses. */
static struct soql_condition *parse_condition(struct parser *p)
{
    if (take(p, "NOT"))
        return combine(p, SOQL_NOT, parse_operand(p));
    struct soql_condition *first = parse_operand(p);
    bool any = soql_token_is(p->token, "OR");
    for (struct soql_condition *last = first; take(p, any ? "OR" : "AND"); last = last->next)
        last->next = parse_operand(p);
    return first->next ? combine(p, any ? SOQL_OR : SOQL_AND, first) : first;
}

static void parse_grouped(struct parser *p, struct soql_item *item)
{
    item->term = parse_term(p);
}

static void parse_ordered(struct parser *p, struct soql_item *item)
{
    item->term = parse_term(p);
    item->descending = !take(p, "ASC") && take(p, "DESC");
    if (take(p, "NULLS") && !take(p, "FIRST")) {
        expect(p, "LAST");
        item->nulls_last = true;
    }
}

static struct soql_item *parse_items(struct parser *p, void (*parse)(struct parser *, struct soql_item *))
{
    struct soql_item *first = NULL;
    struct soql_item **tail = &first;
    do {
        *tail = soql_tree_allocate(p->tree, sizeof **tail);
        parse(p, *tail);
        tail = &(*tail)->next;
    } while (take(p, ","));
    return first;
}

static struct soql_select *parse_branch(struct parser *p, bool has_type)
{
    struct soql_select *branch = sosl_select_ids(p->tree, NULL);
    branch->search = NULL;
    branch->object_at = offset_of(p, p->token.start);
    branch->object = has_type ? take_word(p) : NULL;
    if (has_type)
        expect(p, "THEN");
    branch->items = parse_items(p, parse_grouped);
    return branch;
}

static void parse_typeof(struct parser *p, struct soql_item *item)
{
    item->term.at = offset_of(p, p->token.start);
    item->term.path = parse_name(p);
    struct soql_select **tail = &item->branches;
    expect(p, "WHEN");
    do {
        *tail = parse_branch(p, true);
        tail = &(*tail)->next;
    } while (take(p, "WHEN"));
    if (take(p, "ELSE"))
        *tail = parse_branch(p, false);
    expect(p, "END");
}

static void parse_selected(struct parser *p, struct soql_item *item)
{
    if (take(p, "TYPEOF")) {
        parse_typeof(p, item);
        return;
    }
    if (soql_token_is(p->token, "(")) {
        open_parenthesis(p);
        item->subselect = parse_select(p);
        item->term.at = item->subselect->object_at;
        close_parenthesis(p);
        return;
    }
    bool is_formatted = take_call(p, "FORMAT");
    item->term = parse_term(p);
    item->term.is_formatted = is_formatted;
    if (is_formatted)
        expect(p, ")");
    if (at_name(p))
        item->alias = take_word(p);
}

static void fail_not_simulated(struct parser *p, const char *what)
{
    if (!p->error)
        sf_not_simulated(&p->error, what);
    fail_token(p, p->token);
}

static void parse_scope(struct parser *p, struct soql_select *select)
{
    expect(p, "SCOPE");
    select->is_mine = take(p, "MINE");
    if (!select->is_mine && !take(p, "EVERYTHING"))
        fail_not_simulated(p, "scopes other than mine and everything");
}

static void fail_outside_apex(struct parser *p, const char *clause)
{
    g_autofree char *message = g_strconcat(clause, " not allowed in this context", NULL);
    fail(p, SF_MALFORMED_QUERY, p->token.start, message);
}

/* A query through the API always runs as its user. */
static void parse_with(struct parser *p)
{
    if (soql_token_is(p->token, "SECURITY_ENFORCED"))
        fail_outside_apex(p, "SECURITY_ENFORCED");
    else if (!take(p, "USER_MODE"))
        fail_not_simulated(p, "WITH clauses other than USER_MODE");
}

static void parse_grouping(struct parser *p, struct soql_select *select)
{
    expect(p, "BY");
    select->subtotals = take_call(p, "ROLLUP") ? SOQL_ROLLUP
                        : take_call(p, "CUBE") ? SOQL_CUBE
                                               : SOQL_NO_SUBTOTALS;
    select->group_by = parse_items(p, parse_grouped);
    int count = 0;
    for (const struct soql_item *item = select->group_by; item; item = item->next)
        count++;
    if (select->subtotals && count > MAX_SUBTOTAL_FIELDS)
        fail(p, SF_MALFORMED_QUERY, p->token.start, "ROLLUP and CUBE take at most three fields");
    if (select->subtotals)
        expect(p, ")");
    if (take(p, "HAVING"))
        select->having = parse_condition(p);
}

static void parse_order_and_window(struct parser *p, struct soql_select *select)
{
    if (take(p, "ORDER")) {
        expect(p, "BY");
        select->order_by = parse_items(p, parse_ordered);
    }
    select->limit = take(p, "LIMIT") ? parse_count(p, G_MAXINT) : -1;
    select->offset = take(p, "OFFSET") ? parse_count(p, G_MAXINT) : -1;
}

static void parse_purpose(struct parser *p, struct soql_select *select)
{
    select->is_viewing = take(p, "VIEW");
    if (!select->is_viewing && soql_token_is(p->token, "UPDATE"))
        fail_outside_apex(p, "FOR UPDATE");
    else if (!select->is_viewing)
        expect(p, "REFERENCE");
}

static const char *parse_alias(struct parser *p)
{
    return take(p, "AS") || at_name(p) ? parse_name(p) : NULL;
}

static void parse_from(struct parser *p, struct soql_select *select)
{
    enum { MAX_PARENTS = 55 };
    select->object_at = offset_of(p, p->token.start);
    select->object = take_word(p);
    select->alias = parse_alias(p);
    for (int count = 1; take(p, ","); count++) {
        if (count > MAX_PARENTS)
            fail_too_complicated(p);
        struct soql_item *parent = soql_tree_allocate(p->tree, sizeof *parent);
        parent->term.at = offset_of(p, p->token.start);
        parent->term.path = parse_name(p);
        parent->alias = parse_alias(p);
        parent->next = select->parents;
        select->parents = parent;
    }
}

static struct soql_select *parse_select(struct parser *p)
{
    struct soql_select *select = soql_tree_allocate(p->tree, sizeof *select);
    expect(p, "SELECT");
    select->items = parse_items(p, parse_selected);
    expect(p, "FROM");
    parse_from(p, select);
    if (take(p, "USING"))
        parse_scope(p, select);
    if (take(p, "WHERE"))
        select->where = parse_condition(p);
    if (take(p, "WITH"))
        parse_with(p);
    if (take(p, "GROUP"))
        parse_grouping(p, select);
    parse_order_and_window(p, select);
    if (take(p, "FOR"))
        parse_purpose(p, select);
    return select;
}

static struct soql_select *parse_returned(struct parser *p)
{
    struct soql_select *select = sosl_select_ids(p->tree, NULL);
    select->object_at = offset_of(p, p->token.start);
    select->object = take_word(p);
    if (!take(p, "("))
        return select;
    select->items = parse_items(p, parse_selected);
    if (take(p, "WHERE"))
        select->where = parse_condition(p);
    parse_order_and_window(p, select);
    expect(p, ")");
    return select;
}

/* The lexer knows no braces, so this reads the text itself. */
static const char *parse_expression(struct parser *p)
{
    if (!soql_token_is(p->token, "{")) {
        fail(p, SF_MALFORMED_SEARCH, p->token.start,
             "No search term found. The search term must be enclosed in braces.");
        return "";
    }
    const char *start = p->token.start + 1, *end = start;
    while (*end && *end != '}')
        end += *end == '\\' && end[1] ? 2 : 1;
    const char *expression = soql_tree_keep(p->tree, g_strndup(start, (size_t)(end - start)));
    p->token = soql_scan(end);
    expect(p, "}");
    if (!p->error)
        search_terms_check(expression, &p->error);
    return expression;
}

static void parse_search(struct parser *p)
{
    static const char *const groups[] = {"ALL", "NAME", "EMAIL", "PHONE", "SIDEBAR"};
    struct sosl_search *search = p->tree->search = soql_tree_allocate(p->tree, sizeof *search);
    expect(p, "FIND");
    search->expression = parse_expression(p);
    if (take(p, "IN")) {
        while (search->group < SOSL_SIDEBAR && !soql_token_is(p->token, groups[search->group]))
            search->group++;
        expect(p, groups[search->group]);
        expect(p, "FIELDS");
    }
    for (struct soql_select **tail = &search->returning; take(p, search->returning ? "," : "RETURNING");
         tail = &(*tail)->next)
        *tail = parse_returned(p);
    if (take(p, "WITH"))
        fail_not_simulated(p, "the WITH clauses of SOSL");
    search->limit = take(p, "LIMIT") ? parse_count(p, G_MAXINT) : -1;
    if (p->token.type != SOQL_TOKEN_END)
        fail_token(p, p->token);
    if (g_error_matches(p->error, SF_ERROR, SF_MALFORMED_QUERY))
        p->error->code = SF_MALFORMED_SEARCH;
}

static void parse_query(struct parser *p)
{
    p->tree->select = parse_select(p);
}

static void parse_filter(struct parser *p)
{
    p->tree->condition = parse_condition(p);
}

static struct soql_tree *parse(const char *text, void (*parse_whole)(struct parser *), int max,
                               GError **error)
{
    if (!g_utf8_validate(text, -1, NULL)) {
        sf_fail(error, SF_MALFORMED_QUERY, "SOQL statements must be valid UTF-8");
        return NULL;
    }
    if (strlen(text) > (size_t)max && g_utf8_strlen(text, -1) > max) {
        sf_fail(error, SF_MALFORMED_QUERY, "SOQL statements can not be longer than %d characters", max);
        return NULL;
    }
    g_autoptr(soql_tree) tree = g_new0(struct soql_tree, 1);
    tree->text = g_strdup(text);
    tree->blocks = g_ptr_array_new_full(8, g_free);
    struct parser p = {.tree = tree, .token = soql_scan(tree->text)};
    parse_whole(&p);
    if (p.token.type != SOQL_TOKEN_END)
        fail_token(&p, p.token);
    if (!p.error)
        return g_steal_pointer(&tree);
    g_propagate_error(error, p.error);
    return NULL;
}

struct soql_tree *soql_parse(const char *text, GError **error)
{
    return parse(text, parse_query, MAX_QUERY_CHARACTERS, error);
}

struct soql_tree *soql_parse_condition(const char *text, GError **error)
{
    return parse(text, parse_filter, MAX_CONDITION_CHARACTERS, error);
}

struct soql_tree *sosl_parse(const char *text, GError **error)
{
    return parse(text, parse_search, MAX_QUERY_CHARACTERS, error);
}

const char *soql_function_name(enum soql_function function)
{
    return function_names[function];
}
