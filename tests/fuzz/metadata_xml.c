/* The input is a metadata file, which is read as each kind in turn. */
#include "base/journal.h"
#include "sim/load/sfdx_project.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const readers[])(struct sfdx *, const struct sfdx_item *) = {
        sfdx_add_field,   sfdx_add_roll_up,        sfdx_add_validation_rule,
        sfdx_add_labels,  sfdx_add_record_type,    sfdx_add_metadata_record,
        sfdx_add_channel, sfdx_add_channel_member, sfdx_add_managed_subscription,
    };
    g_autoptr(Node) xml = metadata_xml_parse("fuzz.xml", (const char *)data, size, NULL);
    if (!xml)
        return 0;
    struct loop *loop = loop_new_virtual(0);
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) value_sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Node) definition = node_new(NODE_MAP, NULL);
    g_autoptr(GTree) passed_over = sfdx_passed_over_new();
    struct sfdx sfdx = {.journal = journal_new(loop, 0),
                        .objects = objects,
                        .value_sets = value_sets,
                        .definition = definition,
                        .passed_over = passed_over};
    g_hash_table_add(objects, "Account");
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        readers[i](&sfdx, &(struct sfdx_item){"A__mdt",
                                              readers[i] == sfdx_add_metadata_record ? "A.B" : "B__c", xml});
    g_assert(node_is(node_get(definition, "objects"), NODE_MAP));
    journal_free(sfdx.journal);
    loop_free(loop);
    return 0;
}
