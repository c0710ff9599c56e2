/* The standard objects of a Developer org.
 *
 * Assumption: the change-event order of every object but Account, Contact and custom ones. */
#include "sim/meta/standard.h"

#define SYSTEM (FIELD_READ_ONLY | FIELD_SYSTEM)
#define DERIVED (FIELD_READ_ONLY | FIELD_NOT_IN_EVENTS)
#define FIXED_LIST .avro_doc = "Data:StaticEnum"
#define EXTERNAL_KEY .length = 20, .avro_doc = "ExternalForeignKey:ExternalId"

/* clang-format off */
#define F(name_, type_, label_, ...) {.name = (name_), .type = FIELD_##type_, .label = (label_), __VA_ARGS__}
#define TEXT(name, label, length_, ...) F(name, TEXT, label, .length = (length_), __VA_ARGS__)
#define LOOKUP(name, label, target, ...) F(name, LOOKUP, label, .reference_to = (target), __VA_ARGS__)
#define PICKLIST(name, label, values_, ...) F(name, PICKLIST, label, .values = (values_), __VA_ARGS__)
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#define ID(label) F("Id", ID, label, .flags = SYSTEM | FIELD_NOT_IN_EVENTS | FIELD_ID_LOOKUP)
#define IS_DELETED F("IsDeleted", CHECKBOX, "Deleted", .flags = SYSTEM | FIELD_NOT_IN_EVENTS)
#define MASTER(target) LOOKUP("MasterRecordId", "Master Record ID", target, .flags = DERIVED)
#define OWNER LOOKUP("OwnerId", "Owner ID", "User", .flags = FIELD_REQUIRED)
#define CREATED \
    F("CreatedDate", DATE_TIME, "Created Date", .flags = SYSTEM, .avro_doc = "CreatedDate:DateTime")
#define AUDIT \
    CREATED, \
    LOOKUP("CreatedById", "Created By ID", "User", .flags = SYSTEM), \
    F("LastModifiedDate", DATE_TIME, "Last Modified Date", .flags = SYSTEM), \
    LOOKUP("LastModifiedById", "Last Modified By ID", "User", .flags = SYSTEM), \
    F("SystemModstamp", DATE_TIME, "System Modstamp", .flags = SYSTEM | FIELD_NOT_IN_EVENTS)
#define LAST_ACTIVITY F("LastActivityDate", DATE, "Last Activity", .flags = DERIVED)
#define FULL_NAME F("Name", PERSON_NAME, "Full Name", .flags = FIELD_READ_ONLY | FIELD_NAME)
#define DESCRIPTION(label) F("Description", LONG_TEXT, label, .length = 32000)

static const char *const industries[] = {
    "Agriculture", "Apparel", "Banking", "Biotechnology", "Chemicals", "Communications", "Construction",
    "Consulting", "Education", "Electronics", "Energy", "Engineering", "Entertainment", "Environmental",
    "Finance", "Food & Beverage", "Government", "Healthcare", "Hospitality", "Insurance", "Machinery",
    "Manufacturing", "Media", "Not For Profit", "Recreation", "Retail", "Shipping", "Technology",
    "Telecommunications", "Transportation", "Utilities", "Other", NULL,
};
static const char *const ratings[] = {"Hot", "Warm", "Cold", NULL};
static const char *const sources[] = {"Web", "Phone Inquiry", "Partner Referral", "Purchased List", "Other", NULL};

static const struct field account[] = {
    ID("Account ID"),
    IS_DELETED,
    MASTER("Account"),
    TEXT("Name", "Account Name", 255, .flags = FIELD_REQUIRED | FIELD_NAME,
         .avro_doc = "Data:Switchable_PersonName"),
    PICKLIST("Type", "Account Type", LIST("Prospect", "Customer - Direct", "Customer - Channel",
             "Channel Partner / Reseller", "Installation Partner", "Technology Partner", "Other")),
    LOOKUP("ParentId", "Parent Account ID", "Account", .child_relationship = "ChildAccounts"),
    F("BillingAddress", ADDRESS, "Billing Address"),
    F("ShippingAddress", ADDRESS, "Shipping Address"),
    F("Phone", PHONE, "Account Phone"),
    F("Fax", PHONE, "Account Fax"),
    TEXT("AccountNumber", "Account Number", 40),
    F("Website", URL, "Website"),
    TEXT("Sic", "SIC Code", 20),
    PICKLIST("Industry", "Industry", industries),
    F("AnnualRevenue", CURRENCY, "Annual Revenue"),
    F("NumberOfEmployees", INTEGER, "Employees", .precision = 8),
    PICKLIST("Ownership", "Ownership", LIST("Public", "Private", "Subsidiary", "Other")),
    TEXT("TickerSymbol", "Ticker Symbol", 20),
    DESCRIPTION("Account Description"),
    PICKLIST("Rating", "Account Rating", ratings),
    TEXT("Site", "Account Site", 80),
    OWNER,
    AUDIT,
    LAST_ACTIVITY,
    TEXT("Jigsaw", "Data.com Key", 20),
    F("JigsawCompanyId", TEXT, "Jigsaw Company ID", .flags = FIELD_READ_ONLY, EXTERNAL_KEY),
    F("CleanStatus", PICKLIST, "Clean Status", FIXED_LIST),
    PICKLIST("AccountSource", "Account Source", sources),
    TEXT("DunsNumber", "D-U-N-S Number", 9),
    TEXT("Tradestyle", "Tradestyle", 255),
    TEXT("NaicsCode", "NAICS Code", 8),
    TEXT("NaicsDesc", "NAICS Description", 120),
    TEXT("YearStarted", "Year Started", 4),
    TEXT("SicDesc", "SIC Description", 80),
    LOOKUP("DandbCompanyId", "D&B Company ID", "DandBCompany"),
    LOOKUP("OperatingHoursId", "Operating Hour ID", "OperatingHours"),
};

static const struct field contact[] = {
    ID("Contact ID"),
    IS_DELETED,
    MASTER("Contact"),
    LOOKUP("AccountId", "Account ID", "Account", .child_relationship = "Contacts", .flags = FIELD_CASCADE),
    FULL_NAME,
    F("OtherAddress", ADDRESS, "Other Address"),
    F("MailingAddress", ADDRESS, "Mailing Address"),
    F("Phone", PHONE, "Business Phone"),
    F("Fax", PHONE, "Business Fax"),
    F("MobilePhone", PHONE, "Mobile Phone"),
    F("HomePhone", PHONE, "Home Phone"),
    F("OtherPhone", PHONE, "Other Phone"),
    F("AssistantPhone", PHONE, "Asst. Phone"),
    LOOKUP("ReportsToId", "Reports To ID", "Contact"),
    F("Email", EMAIL, "Email", .flags = FIELD_ID_LOOKUP),
    TEXT("Title", "Title", 128),
    TEXT("Department", "Department", 80),
    TEXT("AssistantName", "Assistant's Name", 40),
    PICKLIST("LeadSource", "Lead Source", sources),
    F("Birthdate", DATE, "Birthdate"),
    DESCRIPTION("Contact Description"),
    OWNER,
    F("HasOptedOutOfEmail", CHECKBOX, "Email Opt Out"),
    F("HasOptedOutOfFax", CHECKBOX, "Fax Opt Out"),
    F("DoNotCall", CHECKBOX, "Do Not Call"),
    AUDIT,
    LAST_ACTIVITY,
    F("LastCURequestDate", DATE_TIME, "Last Stay-in-Touch Request Date", .flags = FIELD_READ_ONLY),
    F("LastCUUpdateDate", DATE_TIME, "Last Stay-in-Touch Save Date", .flags = FIELD_READ_ONLY),
    TEXT("EmailBouncedReason", "Email Bounced Reason", 255),
    F("EmailBouncedDate", DATE_TIME, "Email Bounced Date"),
    TEXT("Jigsaw", "Data.com Key", 20),
    F("JigsawContactId", TEXT, "Jigsaw Contact ID", .flags = FIELD_READ_ONLY, EXTERNAL_KEY),
    F("CleanStatus", PICKLIST, "Clean Status", FIXED_LIST),
    LOOKUP("IndividualId", "Individual ID", "Individual"),
};

static const struct field lead[] = {
    ID("Lead ID"),
    IS_DELETED,
    MASTER("Lead"),
    FULL_NAME,
    TEXT("Title", "Title", 128),
    TEXT("Company", "Company", 255, .flags = FIELD_REQUIRED),
    F("Address", ADDRESS, "Address"),
    F("Phone", PHONE, "Phone"),
    F("MobilePhone", PHONE, "Mobile Phone"),
    F("Fax", PHONE, "Fax"),
    F("Email", EMAIL, "Email", .flags = FIELD_ID_LOOKUP),
    F("Website", URL, "Website"),
    DESCRIPTION("Description"),
    PICKLIST("LeadSource", "Lead Source", sources),
    PICKLIST("Status", "Status", LIST("Open - Not Contacted", "Working - Contacted", "Closed - Converted",
             "Closed - Not Converted"), .default_text = "Open - Not Contacted"),
    PICKLIST("Industry", "Industry", industries),
    PICKLIST("Rating", "Rating", ratings),
    F("AnnualRevenue", CURRENCY, "Annual Revenue"),
    F("NumberOfEmployees", INTEGER, "Employees", .precision = 8),
    OWNER,
    F("HasOptedOutOfEmail", CHECKBOX, "Email Opt Out"),
    F("IsConverted", CHECKBOX, "Converted"),
    F("ConvertedDate", DATE, "Converted Date", .flags = FIELD_READ_ONLY),
    LOOKUP("ConvertedAccountId", "Converted Account ID", "Account", .flags = FIELD_READ_ONLY),
    LOOKUP("ConvertedContactId", "Converted Contact ID", "Contact", .flags = FIELD_READ_ONLY),
    LOOKUP("ConvertedOpportunityId", "Converted Opportunity ID", "Opportunity", .flags = FIELD_READ_ONLY),
    AUDIT,
    LAST_ACTIVITY,
};

static const struct field opportunity[] = {
    ID("Opportunity ID"),
    IS_DELETED,
    LOOKUP("AccountId", "Account ID", "Account", .child_relationship = "Opportunities", .flags = FIELD_CASCADE),
    TEXT("Name", "Name", 120, .flags = FIELD_REQUIRED | FIELD_NAME | FIELD_ID_LOOKUP),
    DESCRIPTION("Description"),
    PICKLIST("StageName", "Stage", LIST("Prospecting", "Qualification", "Needs Analysis", "Value Proposition",
             "Id. Decision Makers", "Perception Analysis", "Proposal/Price Quote", "Negotiation/Review",
             "Closed Won", "Closed Lost"), .flags = FIELD_REQUIRED),
    F("Amount", CURRENCY, "Amount", .scale = 2),
    F("Probability", PERCENT, "Probability (%)", .precision = 3),
    F("ExpectedRevenue", CURRENCY, "Expected Amount", .flags = FIELD_READ_ONLY, .scale = 2),
    F("CloseDate", DATE, "Close Date", .flags = FIELD_REQUIRED),
    PICKLIST("Type", "Opportunity Type", LIST("Existing Customer - Upgrade", "Existing Customer - Replacement",
             "Existing Customer - Downgrade", "New Customer")),
    TEXT("NextStep", "Next Step", 255),
    PICKLIST("LeadSource", "Lead Source", sources),
    F("IsClosed", CHECKBOX, "Closed", .flags = FIELD_READ_ONLY),
    F("IsWon", CHECKBOX, "Won", .flags = FIELD_READ_ONLY),
    PICKLIST("ForecastCategory", "Forecast Category", LIST("Omitted", "Pipeline", "BestCase", "Forecast", "Closed"),
             .flags = FIELD_READ_ONLY, FIXED_LIST),
    LOOKUP("CampaignId", "Campaign ID", "Campaign"),
    OWNER,
    AUDIT,
    LAST_ACTIVITY,
};

static const struct field support_case[] = {
    ID("Case ID"),
    IS_DELETED,
    TEXT("CaseNumber", "Case Number", 30, .flags = FIELD_READ_ONLY | FIELD_NAME | FIELD_ID_LOOKUP,
         .auto_number = "{00000000}"),
    LOOKUP("ContactId", "Contact ID", "Contact", .child_relationship = "Cases"),
    LOOKUP("AccountId", "Account ID", "Account", .child_relationship = "Cases"),
    LOOKUP("ParentId", "Parent Case ID", "Case", .child_relationship = "Cases"),
    TEXT("SuppliedName", "Name", 80),
    F("SuppliedEmail", EMAIL, "Email Address"),
    TEXT("SuppliedPhone", "Phone", 40),
    TEXT("SuppliedCompany", "Company", 80),
    PICKLIST("Type", "Case Type", LIST("Mechanical", "Electrical", "Electronic", "Structural", "Other")),
    PICKLIST("Status", "Status", LIST("New", "Working", "Escalated", "Closed"), .default_text = "New"),
    PICKLIST("Reason", "Case Reason", LIST("Installation", "Equipment Complexity", "Performance", "Breakdown",
             "Equipment Design", "Feedback", "Other")),
    PICKLIST("Origin", "Case Origin", LIST("Phone", "Email", "Web")),
    TEXT("Subject", "Subject", 255),
    PICKLIST("Priority", "Priority", LIST("High", "Medium", "Low"), .default_text = "Medium"),
    DESCRIPTION("Description"),
    F("IsClosed", CHECKBOX, "Closed", .flags = FIELD_READ_ONLY),
    F("ClosedDate", DATE_TIME, "Closed Date", .flags = FIELD_READ_ONLY),
    F("IsEscalated", CHECKBOX, "Escalated"),
    OWNER,
    AUDIT,
};

static const struct field user[] = {
    ID("User ID"),
    TEXT("Username", "Username", 80, .flags = FIELD_REQUIRED | FIELD_UNIQUE | FIELD_ID_LOOKUP),
    FULL_NAME,
    TEXT("CompanyName", "Company Name", 80),
    TEXT("Department", "Department", 80),
    TEXT("Title", "Title", 80),
    F("Email", EMAIL, "Email", .flags = FIELD_REQUIRED | FIELD_ID_LOOKUP, .length = 128),
    F("Phone", PHONE, "Phone"),
    TEXT("Alias", "Alias", 8, .flags = FIELD_REQUIRED),
    TEXT("CommunityNickname", "Nickname", 40),
    F("IsActive", CHECKBOX, "Active", .default_text = "true"),
    F("TimeZoneSidKey", PICKLIST, "Time Zone", .flags = FIELD_REQUIRED, FIXED_LIST),
    LOOKUP("UserRoleId", "Role ID", "UserRole"),
    F("LocaleSidKey", PICKLIST, "Locale", .flags = FIELD_REQUIRED, FIXED_LIST),
    F("EmailEncodingKey", PICKLIST, "Email Encoding", .flags = FIELD_REQUIRED, FIXED_LIST),
    LOOKUP("ProfileId", "Profile ID", "Profile", .flags = FIELD_REQUIRED),
    F("UserType", PICKLIST, "User Type", .flags = FIELD_READ_ONLY, .default_text = "Standard", FIXED_LIST),
    F("LanguageLocaleKey", PICKLIST, "Language", .flags = FIELD_REQUIRED, FIXED_LIST),
    LOOKUP("ManagerId", "Manager ID", "User"),
    F("LastLoginDate", DATE_TIME, "Last Login", .flags = DERIVED),
    AUDIT,
};

static const struct field organization[] = {
    ID("Organization ID"),
    TEXT("Name", "Name", 80, .flags = FIELD_REQUIRED | FIELD_NAME),
    F("Phone", PHONE, "Phone"),
    F("DefaultLocaleSidKey", PICKLIST, "Locale", .default_text = "en_US"),
    F("TimeZoneSidKey", PICKLIST, "Time Zone", .default_text = "GMT"),
    F("LanguageLocaleKey", PICKLIST, "Language", .default_text = "en_US"),
    F("FiscalYearStartMonth", INTEGER, "Fiscal Year Starts In", .flags = FIELD_READ_ONLY, .default_text = "1"),
    F("OrganizationType", PICKLIST, "Edition", .flags = FIELD_READ_ONLY, .default_text = "Developer Edition"),
    TEXT("NamespacePrefix", "Namespace Prefix", 15, .flags = FIELD_READ_ONLY),
    TEXT("InstanceName", "Instance Name", 8, .flags = FIELD_READ_ONLY),
    F("IsSandbox", CHECKBOX, "Is Sandbox", .flags = FIELD_READ_ONLY),
    F("TrialExpirationDate", DATE_TIME, "Trial Expiration Date", .flags = FIELD_READ_ONLY),
    AUDIT,
};

static const struct field push_topic[] = {
    ID("Push Topic ID"),
    TEXT("Name", "Topic Name", 25, .flags = FIELD_REQUIRED | FIELD_UNIQUE | FIELD_NAME | FIELD_ID_LOOKUP),
    TEXT("Query", "SOQL Query", 1300, .flags = FIELD_REQUIRED),
    F("ApiVersion", NUMBER, "API Version", .flags = FIELD_REQUIRED, .scale = 1),
    F("IsActive", CHECKBOX, "Is Active", .default_text = "true"),
    PICKLIST("NotifyForFields", "Notify For Fields", LIST("All", "Referenced", "Select", "Where"),
             .flags = FIELD_RESTRICTED, .default_text = "Referenced"),
    PICKLIST("NotifyForOperations", "Notify For Operations", LIST("All", "Create", "Update", "Extended"),
             .flags = FIELD_READ_ONLY, .default_text = "All"),
    TEXT("Description", "Description", 400),
    F("NotifyForOperationCreate", CHECKBOX, "Create", .default_text = "true"),
    F("NotifyForOperationUpdate", CHECKBOX, "Update", .default_text = "true"),
    F("NotifyForOperationDelete", CHECKBOX, "Delete", .default_text = "true"),
    F("NotifyForOperationUndelete", CHECKBOX, "Undelete", .default_text = "true"),
    IS_DELETED,
    AUDIT,
};

static const struct field streaming_channel[] = {
    ID("Streaming Channel ID"),
    OWNER,
    IS_DELETED,
    TEXT("Name", "Streaming Channel Name", 80,
         .flags = FIELD_REQUIRED | FIELD_UNIQUE | FIELD_NAME | FIELD_ID_LOOKUP),
    AUDIT,
    F("IsDynamic", CHECKBOX, "Dynamically Created", .flags = FIELD_READ_ONLY),
    TEXT("Description", "Description", 255),
};

static const struct field custom_object[] = {
    ID("Record ID"),
    OWNER,
    IS_DELETED,
    TEXT("Name", "Name", 80, .flags = FIELD_NAME | FIELD_ID_LOOKUP),
    AUDIT,
};

static const struct field platform_event[] = {
    CREATED,
    LOOKUP("CreatedById", "Created By ID", "User", .flags = SYSTEM, .avro_doc = "CreatedBy:EntityId"),
};

#define FIELDS(table) table, G_N_ELEMENTS(table)
#define STREAMED (OBJECT_CHANGE_EVENTS | OBJECT_PUSH_TOPICS)

const struct object_template standard_objects[] = {
    {"Account", "Account", "Accounts", "001", STREAMED, FIELDS(account)},
    {"Contact", "Contact", "Contacts", "003", STREAMED, FIELDS(contact)},
    {"Lead", "Lead", "Leads", "00Q", STREAMED, FIELDS(lead)},
    {"Opportunity", "Opportunity", "Opportunities", "006", STREAMED, FIELDS(opportunity)},
    {"Case", "Case", "Cases", "500", STREAMED, FIELDS(support_case)},
    {"User", "User", "Users", "005", OBJECT_CHANGE_EVENTS | OBJECT_NO_DELETE, FIELDS(user)},
    {"Organization", "Organization", "Organizations", "00D", OBJECT_NO_CREATE | OBJECT_NO_DELETE,
     FIELDS(organization)},
    {"PushTopic", "Push Topic", "Push Topics", "0IF", 0, FIELDS(push_topic)},
    {"StreamingChannel", "Streaming Channel", "Streaming Channels", "0M6", 0, FIELDS(streaming_channel)},
};
const size_t standard_object_count = G_N_ELEMENTS(standard_objects);

const struct object_template custom_object_template =
    {NULL, NULL, NULL, "a", OBJECT_CUSTOM | STREAMED, FIELDS(custom_object)};
const struct object_template platform_event_template =
    {NULL, NULL, NULL, "e", OBJECT_CUSTOM | OBJECT_EVENT, FIELDS(platform_event)};
/* clang-format on */
