/* The memory of a syntax tree, and questions about its nodes. */
#include "sim/soql/parser.h"

enum { BLOCK_BYTES = 2048 };

void soql_tree_free(struct soql_tree *tree)
{
    if (!tree)
        return;
    g_ptr_array_unref(tree->blocks);
    g_free(tree->text);
    g_free(tree);
}

void *soql_tree_keep(struct soql_tree *tree, void *block)
{
    g_ptr_array_add(tree->blocks, block);
    return block;
}

void *soql_tree_allocate(struct soql_tree *tree, size_t size)
{
    size += -size % sizeof(int64_t);
    if (size > tree->room) {
        tree->room = MAX(size, BLOCK_BYTES);
        tree->block = soql_tree_keep(tree, g_malloc0(tree->room));
    }
    tree->room -= size;
    return tree->block + tree->room;
}

bool soql_is_aggregate(enum soql_function function)
{
    return function >= SOQL_COUNT && function <= SOQL_MAX;
}

bool soql_condition_any(const struct soql_condition *condition,
                        bool (*visit)(const struct soql_condition *condition, void *data), void *data)
{
    if (!condition)
        return false;
    if (visit(condition, data))
        return true;
    for (const struct soql_condition *operand = condition->operands; operand; operand = operand->next)
        if (soql_condition_any(operand, visit, data))
            return true;
    return false;
}

bool soql_needs_groups(enum soql_function function)
{
    return soql_is_aggregate(function) || function >= SOQL_GROUPING;
}

struct soql_select *sosl_select_ids(struct soql_tree *tree, const char *object)
{
    struct soql_select *select = soql_tree_allocate(tree, sizeof *select);
    *select = (struct soql_select){.search = tree->search,
                                   .items = soql_tree_allocate(tree, sizeof *select->items),
                                   .object = object,
                                   .limit = -1,
                                   .offset = -1};
    select->items->term.path = "Id";
    return select;
}

bool soql_select_aggregates(const struct soql_select *select)
{
    for (const struct soql_item *item = select->items; item; item = item->next)
        if (soql_is_aggregate(item->term.function))
            return true;
    return select->group_by != NULL;
}
