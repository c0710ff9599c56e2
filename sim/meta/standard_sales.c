/* Campaigns, products and prices, orders, contracts, assets, and the roles of contacts.
 *
 * Assumption: the lengths of fields, and the texts of the rules. */
#include "sim/meta/standard_fields.h"

/* clang-format off */
#define TOTAL(name, type, label, ...) F(name, type, label, .flags = FIELD_READ_ONLY, __VA_ARGS__)
#define MEMBERS(name, label, test) TOTAL(name, INTEGER, label, ROLL_UP(COUNT, "CampaignMember", "CampaignId", .where = (test)))
#define SALES(function, ...) ROLL_UP(function, "Opportunity", "CampaignId", __VA_ARGS__)

static const struct field campaign[] = {
    ID("Campaign ID"),
    IS_DELETED,
    NAME("Name", 80),
    LOOKUP("ParentId", "Parent Campaign ID", "Campaign", CHILDREN("ChildCampaigns")),
    PICKLIST("Type", "Type", LIST("Conference", "Webinar", "Trade Show", "Public Relations", "Partners",
             "Referral Program", "Advertisement", "Banner Ads", "Direct Mail", "Email", "Telemarketing", "Other"),
             .default_text = "Conference"),
    PICKLIST("Status", "Status", LIST("Planned", "In Progress", "Completed", "Aborted"), .default_text = "Planned"),
    F("StartDate", DATE, "Start Date"),
    F("EndDate", DATE, "End Date"),
    F("ExpectedRevenue", CURRENCY, "Expected Revenue in Campaign"),
    F("BudgetedCost", CURRENCY, "Budgeted Cost in Campaign"),
    F("ActualCost", CURRENCY, "Actual Cost in Campaign"),
    F("ExpectedResponse", PERCENT, "Expected Response (%)", .precision = 10, .scale = 2, .default_text = "0"),
    F("NumberSent", NUMBER, "Num Sent in Campaign", .default_text = "0"),
    FLAG("IsActive", "Active"),
    DESCRIPTION("Description"),
    MEMBERS("NumberOfLeads", "Leads in Campaign", "!ISBLANK(LeadId)"),
    TOTAL("NumberOfConvertedLeads", INTEGER, "Converted Leads in Campaign", .default_text = "0"),
    MEMBERS("NumberOfContacts", "Contacts in Campaign", "!ISBLANK(ContactId)"),
    MEMBERS("NumberOfResponses", "Responses in Campaign", "HasResponded"),
    TOTAL("NumberOfOpportunities", INTEGER, "Opportunities in Campaign", SALES(COUNT)),
    TOTAL("NumberOfWonOpportunities", INTEGER, "Won Opportunities in Campaign", SALES(COUNT, .where = "IsWon")),
    TOTAL("AmountAllOpportunities", CURRENCY, "Value Opportunities in Campaign", SALES(SUM, .value = "Amount")),
    TOTAL("AmountWonOpportunities", CURRENCY, "Value Won Opportunities in Campaign",
          SALES(SUM, .value = "Amount", .where = "IsWon")),
    OWNER,
    AUDIT,
    LAST_ACTIVITY("WhatId"),
    LAST_VIEWED,
    LOOKUP("CampaignMemberRecordTypeId", "Record Type ID", "RecordType"),
};

#define PERSON(name, type, label, of_contact, of_lead) \
    F(name, type, label, ON_READ("IF(ISBLANK(ContactId), Lead." of_lead ", Contact." of_contact ")"))
#define SHARED(name, type, label) PERSON(name, type, label, name, name)

static const struct field campaign_member[] = {
    ID("Campaign Member ID"),
    IS_DELETED,
    LOOKUP("CampaignId", "Campaign ID", "Campaign", .flags = MASTER_DETAIL, CHILDREN("CampaignMembers")),
    LOOKUP("LeadId", "Lead ID", "Lead", .flags = FIELD_CASCADE | FIELD_CREATE_ONLY, CHILDREN("CampaignMembers")),
    LOOKUP("ContactId", "Contact ID", "Contact", .flags = FIELD_CASCADE | FIELD_CREATE_ONLY, CHILDREN("CampaignMembers")),
    PICKLIST("Status", "Status", LIST("Sent", "Responded"), .default_text = "Sent"),
    FLAG("HasResponded", "Responded", .flags = FIELD_READ_ONLY, ON_SAVE("Status = 'Responded'")),
    AUDIT,
    F("FirstRespondedDate", DATE, "First Responded Date", .flags = FIELD_READ_ONLY,
      ON_SAVE("BLANKVALUE(FirstRespondedDate, IF(HasResponded, TODAY(), NULL))")),
    SHARED("Salutation", PICKLIST, "Salutation"),
    SHARED("Name", TEXT, "Name"),
    SHARED("FirstName", TEXT, "First Name"),
    SHARED("LastName", TEXT, "Last Name"),
    SHARED("Title", TEXT, "Title"),
    PERSON("Street", TEXT_AREA, "Street", "MailingStreet", "Street"),
    PERSON("City", TEXT, "City", "MailingCity", "City"),
    PERSON("State", TEXT, "State/Province", "MailingState", "State"),
    PERSON("PostalCode", TEXT, "Zip/Postal Code", "MailingPostalCode", "PostalCode"),
    PERSON("Country", TEXT, "Country", "MailingCountry", "Country"),
    SHARED("Email", EMAIL, "Email"),
    SHARED("Phone", PHONE, "Phone"),
    SHARED("Fax", PHONE, "Fax"),
    SHARED("MobilePhone", PHONE, "Mobile"),
    SHARED("Description", LONG_TEXT, "Description"),
    SHARED("DoNotCall", CHECKBOX, "Do Not Call"),
    SHARED("HasOptedOutOfEmail", CHECKBOX, "Email Opt Out"),
    SHARED("HasOptedOutOfFax", CHECKBOX, "Fax Opt Out"),
    SHARED("LeadSource", PICKLIST, "Lead Source"),
    PERSON("CompanyOrAccount", TEXT, "Company (Account)", "Account.Name", "Company"),
    TEXT("Type", "Type", 40, ON_READ("IF(ISBLANK(ContactId), 'Lead', 'Contact')")),
    POLYMORPHIC("LeadOrContactId", "Related Record ID", LIST("Contact", "Lead"), ON_READ("BLANKVALUE(ContactId, LeadId)")),
    POLYMORPHIC("LeadOrContactOwnerId", "Related Record Owner ID", LIST("User", "Group"),
                ON_READ("BLANKVALUE(Contact.OwnerId, Lead.OwnerId)")),
};

static const struct field product[] = {
    ID("Product ID"),
    NAME("Product Name", 255),
    TEXT("ProductCode", "Product Code", 255),
    F("Description", TEXT_AREA, "Product Description", .length = 4000),
    FLAG("IsActive", "Active"),
    AUDIT,
    PICKLIST("Family", "Product Family", LIST("None")),
    LOOKUP("ExternalDataSourceId", "External Data Source ID", "ExternalDataSource"),
    TEXT("ExternalId", "External ID", 255),
    F("DisplayUrl", URL, "Display URL", .length = 1000),
    PICKLIST("QuantityUnitOfMeasure", "Quantity Unit Of Measure", LIST("Each")),
    IS_DELETED,
    FLAG("IsArchived", "Archived", .flags = FIELD_READ_ONLY),
    LAST_VIEWED,
    TEXT("StockKeepingUnit", "Product SKU", 180),
};

static const struct field pricebook[] = {
    ID("Price Book ID"),
    IS_DELETED,
    NAME("Price Book Name", 255),
    AUDIT,
    LAST_VIEWED,
    FLAG("IsActive", "Active"),
    FLAG("IsArchived", "Archived", .flags = FIELD_READ_ONLY),
    TEXT("Description", "Description", 255),
    FLAG("IsStandard", "Is Standard Price Book", .flags = FIELD_READ_ONLY),
};

#define PRODUCT_CODE TEXT("ProductCode", "Product Code", 255, ON_READ("Product2.ProductCode"))

static const struct field pricebook_entry[] = {
    ID("Price Book Entry ID"),
    TEXT("Name", "Product Name", 255, .flags = FIELD_NAME, ON_READ("Product2.Name")),
    LOOKUP("Pricebook2Id", "Price Book ID", "Pricebook2", .flags = MASTER_DETAIL, CHILDREN("PricebookEntries")),
    LOOKUP("Product2Id", "Product ID", "Product2", .flags = MASTER_DETAIL, CHILDREN("PricebookEntries")),
    MONEY("UnitPrice", "List Price", .flags = FIELD_REQUIRED),
    FLAG("IsActive", "Active"),
    FLAG("UseStandardPrice", "Use Standard Price"),
    AUDIT,
    PRODUCT_CODE,
    IS_DELETED,
    FLAG("IsArchived", "Archived", .flags = FIELD_READ_ONLY),
};

#define ENTRY(children, more) \
    LOOKUP("PricebookEntryId", "Price Book Entry ID", "PricebookEntry", \
           .flags = FIELD_RESTRICT | FIELD_CREATE_ONLY | (more), CHILDREN(children)), \
    LOOKUP("Product2Id", "Product ID", "Product2", .flags = FIELD_CREATE_ONLY, \
           ON_SAVE("BLANKVALUE(PricebookEntry.Product2Id, Product2Id)"))
#define NET_QUANTITY "(Quantity * (1 - BLANKVALUE(Discount, 0)))"

/* Of the total price and the sales price, each follows from the other. */
static const struct field opportunity_line_item[] = {
    ID("Line Item ID"),
    LOOKUP("OpportunityId", "Opportunity ID", "Opportunity", .flags = MASTER_DETAIL, CHILDREN("OpportunityLineItems")),
    F("SortOrder", INTEGER, "Sort Order"),
    ENTRY("OpportunityLineItems", 0),
    PRODUCT_CODE,
    TEXT("Name", "Opportunity Product Name", 376, .flags = FIELD_NAME, ON_READ("Opportunity.Name & ' ' & Product2.Name")),
    F("Quantity", NUMBER, "Quantity", .flags = FIELD_REQUIRED, .precision = 12, .scale = 2),
    F("Discount", PERCENT, "Discount", .precision = 5, .scale = 2),
    MONEY("Subtotal", "Subtotal", ON_READ("Quantity * UnitPrice")),
    MONEY("UnitPrice", "Sales Price",
          ON_SAVE("IF((ISBLANK(UnitPrice) || ISCHANGED(TotalPrice)) && " NET_QUANTITY " <> 0, TotalPrice / " NET_QUANTITY ", UnitPrice)")),
    MONEY("TotalPrice", "Total Price", ON_SAVE("ROUND(UnitPrice * " NET_QUANTITY ", 2)")),
    MONEY("ListPrice", "List Price", ON_READ("PricebookEntry.UnitPrice")),
    F("ServiceDate", DATE, "Date"),
    TEXT("Description", "Line Description", 255),
    AUDIT,
    IS_DELETED,
    LAST_VIEWED,
};

#define ACTIVATION \
    PICKLIST("StatusCode", "Status Category", LIST("Draft", "InApproval", "Activated"), .flags = FIELD_READ_ONLY, \
             ON_SAVE("CASE(Status, 'Activated', 'Activated', 'In Approval Process', 'InApproval', 'Draft')"), FIXED_LIST), \
    F("ActivatedDate", DATE_TIME, "Activated Date", ON_SAVE("IF(Status = 'Activated', BLANKVALUE(ActivatedDate, NOW()), NULL)")), \
    LOOKUP("ActivatedById", "Activated By ID", "User", \
           ON_SAVE("IF(Status = 'Activated', BLANKVALUE(ActivatedById, LastModifiedById), NULL)"))
#define ADDRESSES F("BillingAddress", ADDRESS, "Billing Address"), F("ShippingAddress", ADDRESS, "Shipping Address")

static const struct field order[] = {
    ID("Order ID"),
    OWNER_OR_QUEUE,
    LOOKUP("ContractId", "Contract ID", "Contract", CHILDREN("Orders")),
    LOOKUP("AccountId", "Account ID", "Account", .flags = FIELD_REQUIRED | FIELD_CASCADE, CHILDREN("Orders"),
           ON_SAVE("BLANKVALUE(AccountId, Contract.AccountId)")),
    LOOKUP("Pricebook2Id", "Price Book ID", "Pricebook2", CHILDREN("Orders")),
    LOOKUP("OriginalOrderId", "Order ID", "Order", .flags = FIELD_CREATE_ONLY, CHILDREN("Orders")),
    LOOKUP("OpportunityId", "Opportunity ID", "Opportunity", CHILDREN("Orders")),
    F("EffectiveDate", DATE, "Order Start Date", .flags = FIELD_REQUIRED),
    F("EndDate", DATE, "Order End Date"),
    FLAG("IsReductionOrder", "Reduction Order", .flags = FIELD_CREATE_ONLY),
    PICKLIST("Status", "Status", LIST("Draft", "Activated"), .flags = FIELD_REQUIRED),
    DESCRIPTION("Description"),
    LOOKUP("CustomerAuthorizedById", "Customer Authorized By ID", "Contact"),
    F("CustomerAuthorizedDate", DATE, "Customer Authorized Date"),
    LOOKUP("CompanyAuthorizedById", "Company Authorized By ID", "User"),
    F("CompanyAuthorizedDate", DATE, "Company Authorized Date"),
    F("Type", PICKLIST, "Order Type"),
    ADDRESSES,
    TEXT("Name", "Order Name", 80),
    F("PoDate", DATE, "PO Date"),
    TEXT("PoNumber", "PO Number", 80),
    TEXT("OrderReferenceNumber", "Order Reference Number", 80),
    LOOKUP("BillToContactId", "Bill To Contact ID", "Contact"),
    LOOKUP("ShipToContactId", "Ship To Contact ID", "Contact"),
    ACTIVATION,
    NUMBERED("OrderNumber", "Order Number", "{00000000}"),
    TOTAL("TotalAmount", CURRENCY, "Order Amount", .scale = 2, ROLL_UP(SUM, "OrderItem", "OrderId", .value = "TotalPrice")),
    AUDIT,
    IS_DELETED,
    LAST_VIEWED,
};

static const struct field order_item[] = {
    ID("Order Product ID"),
    IS_DELETED,
    LOOKUP("OrderId", "Order ID", "Order", .flags = MASTER_DETAIL, CHILDREN("OrderItems")),
    ENTRY("OrderItems", FIELD_REQUIRED),
    LOOKUP("OriginalOrderItemId", "Original Order Item ID", "OrderItem", .flags = FIELD_CREATE_ONLY, CHILDREN("ChildOrderItems")),
    F("Quantity", NUMBER, "Quantity", .flags = FIELD_REQUIRED, .scale = 2),
    F("AvailableQuantity", NUMBER, "Available Quantity", .flags = FIELD_READ_ONLY, .scale = 2, ON_SAVE("Quantity")),
    MONEY("UnitPrice", "Unit Price", .flags = FIELD_REQUIRED),
    MONEY("ListPrice", "List Price", .flags = FIELD_CREATE_ONLY, .default_formula = "PricebookEntry.UnitPrice"),
    MONEY("TotalPrice", "Total Price", ON_READ("Quantity * UnitPrice")),
    F("ServiceDate", DATE, "Start Date"),
    F("EndDate", DATE, "End Date"),
    TEXT("Description", "Line Description", 255),
    AUDIT,
    NUMBERED("OrderItemNumber", "Order Product Number", "{0000000000}"),
};

static const struct field contract[] = {
    ID("Contract ID"),
    LOOKUP("AccountId", "Account ID", "Account", .flags = FIELD_REQUIRED | FIELD_CASCADE, CHILDREN("Contracts")),
    LOOKUP("Pricebook2Id", "Price Book ID", "Pricebook2", CHILDREN("Contracts")),
    PICKLIST("OwnerExpirationNotice", "Owner Expiration Notice", LIST("15", "30", "45", "60", "90", "120"), FIXED_LIST),
    F("StartDate", DATE, "Contract Start Date"),
    F("EndDate", DATE, "Contract End Date", .flags = FIELD_READ_ONLY, ON_SAVE("ADDMONTHS(StartDate, ContractTerm) - 1")),
    ADDRESSES,
    F("ContractTerm", INTEGER, "Contract Term", .precision = 4),
    OWNER,
    PICKLIST("Status", "Status", LIST("In Approval Process", "Activated", "Draft"), .default_text = "Draft"),
    LOOKUP("CompanySignedId", "Company Signed By ID", "User", CHILDREN("ContractsSigned")),
    F("CompanySignedDate", DATE, "Company Signed Date"),
    LOOKUP("CustomerSignedId", "Customer Signed By ID", "Contact", CHILDREN("ContractsSigned")),
    TEXT("CustomerSignedTitle", "Customer Signed Title", 40),
    F("CustomerSignedDate", DATE, "Customer Signed Date"),
    F("SpecialTerms", TEXT_AREA, "Special Terms", .length = 4000),
    ACTIVATION,
    DESCRIPTION("Description"),
    TEXT("Name", "Contract Name", 80),
    IS_DELETED,
    NUMBERED("ContractNumber", "Contract Number", "{00000000}"),
    F("LastApprovedDate", DATE_TIME, "Last Approved Date", .flags = FIELD_READ_ONLY),
    AUDIT,
    LAST_ACTIVITY("WhatId"),
    LAST_VIEWED,
};

static const struct field asset[] = {
    ID("Asset ID"),
    LOOKUP("ContactId", "Contact ID", "Contact", .flags = FIELD_CASCADE, CHILDREN("Assets")),
    LOOKUP("AccountId", "Account ID", "Account", .flags = FIELD_CASCADE, CHILDREN("Assets"),
           .default_formula = "Contact.AccountId"),
    LOOKUP("ParentId", "Parent Asset ID", "Asset", CHILDREN("ChildAssets")),
    LOOKUP("RootAssetId", "Root Asset ID", "Asset", .flags = FIELD_READ_ONLY, ON_SAVE("BLANKVALUE(Parent.RootAssetId, ParentId)")),
    LOOKUP("Product2Id", "Product ID", "Product2", CHILDREN("Assets")),
    PRODUCT_CODE,
    FLAG("IsCompetitorProduct", "Competitor Asset"),
    AUDIT,
    IS_DELETED,
    NAME("Asset Name", 255),
    TEXT("SerialNumber", "Serial Number", 80, .flags = FIELD_SEARCHED_AS_NAME),
    F("InstallDate", DATE, "Install Date"),
    F("PurchaseDate", DATE, "Purchase Date"),
    F("UsageEndDate", DATE, "Usage End Date"),
    PICKLIST("Status", "Status", LIST("Shipped", "Installed", "Registered", "Obsolete", "Purchased")),
    F("Price", CURRENCY, "Price"),
    F("Quantity", NUMBER, "Quantity", .precision = 12, .scale = 2),
    DESCRIPTION("Description"),
    OWNER,
    LOOKUP("AssetProvidedById", "Asset Provided By ID", "Account", CHILDREN("ProvidedAssets")),
    LOOKUP("AssetServicedById", "Asset Serviced By ID", "Account", CHILDREN("ServicedAssets")),
    FLAG("IsInternal", "Internal Asset"),
    F("AssetLevel", INTEGER, "Asset Level", .flags = FIELD_READ_ONLY, ON_SAVE("BLANKVALUE(Parent.AssetLevel, 0) + 1")),
    TEXT("StockKeepingUnit", "Product SKU", 180, ON_READ("Product2.StockKeepingUnit")),
    LAST_VIEWED,
};

static const char *const roles[] = {
    "Business User", "Decision Maker", "Economic Buyer", "Economic Decision Maker", "Evaluator", "Executive Sponsor",
    "Influencer", "Technical Buyer", "Other", NULL,
};

#define CONTACT_ROLE(lookup, parent) \
    ID("Contact Role ID"), \
    LOOKUP(lookup, parent " ID", parent, .flags = MASTER_DETAIL, CHILDREN(parent "ContactRoles")), \
    LOOKUP("ContactId", "Contact ID", "Contact", .flags = FIELD_REQUIRED | FIELD_CASCADE, CHILDREN(parent "ContactRoles")), \
    PICKLIST("Role", "Role", roles), \
    AUDIT, \
    IS_DELETED
#define PRIMARY FLAG("IsPrimary", "Primary")

static const struct field opportunity_contact_role[] = {CONTACT_ROLE("OpportunityId", "Opportunity"), PRIMARY};
static const struct field account_contact_role[] = {CONTACT_ROLE("AccountId", "Account"), PRIMARY};
static const struct field contract_contact_role[] = {CONTACT_ROLE("ContractId", "Contract"), PRIMARY};
static const struct field case_contact_role[] = {CONTACT_ROLE("CasesId", "Case")};

const struct object_template standard_sales_objects[] = {
    {"Campaign", "Campaign", "Campaigns", "701", STREAMED, FIELDS(campaign)},
    {"CampaignMember", "Campaign Member", NULL, "00v", OBJECT_CHANGE_EVENTS, FIELDS(campaign_member),
     RULES(RULE("ISBLANK(LeadId) && ISBLANK(ContactId)", NULL, "Member requires a lead or a contact"))},
    {"Product2", "Product", NULL, "01t", OBJECT_CHANGE_EVENTS, FIELDS(product)},
    {"Pricebook2", "Price Book", NULL, "01s", OBJECT_CHANGE_EVENTS, FIELDS(pricebook),
     SEEDS(LIST("Id", "01s000000000001AAA", "Name", "Standard Price Book", "IsStandard", "true", "IsActive", "true"))},
    {"PricebookEntry", "Price Book Entry", "Price Book Entries", "01u", OBJECT_CHANGE_EVENTS, FIELDS(pricebook_entry)},
    {"OpportunityLineItem", "Opportunity Product", NULL, "00k", OBJECT_CHANGE_EVENTS, FIELDS(opportunity_line_item),
     RULES(RULE("ISBLANK(Product2Id)", "PricebookEntryId", "field integrity exception: PricebookEntryId, unknown (versions 3.0 and higher must specify pricebook entry id, others must specify product id)"),
           RULE("ISBLANK(UnitPrice)", "UnitPrice", "field integrity exception: UnitPrice (only one of unit price or total price may be specified)"))},
    {"Order", "Order", NULL, "801", OBJECT_CHANGE_EVENTS, FIELDS(order)},
    {"OrderItem", "Order Product", NULL, "802", OBJECT_CHANGE_EVENTS, FIELDS(order_item)},
    {"Contract", "Contract", NULL, "800", OBJECT_CHANGE_EVENTS, FIELDS(contract)},
    {"Asset", "Asset", NULL, "02i", OBJECT_CHANGE_EVENTS, FIELDS(asset),
     RULES(RULE("ISBLANK(AccountId) && ISBLANK(ContactId)", "AccountId", "Every asset needs an account, a contact, or both."))},
    {"OpportunityContactRole", "Opportunity Contact Role", NULL, "00K", OBJECT_CHANGE_EVENTS, FIELDS(opportunity_contact_role)},
    {"AccountContactRole", "Account Contact Role", NULL, "02Z", OBJECT_CHANGE_EVENTS, FIELDS(account_contact_role)},
    {"ContractContactRole", "Contract Contact Role", NULL, "02a", 0, FIELDS(contract_contact_role)},
    {"CaseContactRole", "Case Contact Role", NULL, "03j", 0, FIELDS(case_contact_role)},
    {0},
};
/* clang-format on */
