/* Tasks and events, notes, comments, e-mails and files: what hangs from records of many objects.
 *
 * Assumption: the lengths of fields, and the texts of the rules. */
#include "sim/meta/standard_fields.h"

/* clang-format off */
#define BUSINESS "Account", "Asset", "Campaign", "Case", "Contract", "Opportunity", "Order", "Product2", META_ANY_CUSTOM_OBJECT
#define PEOPLE "Contact", "Lead"

#define ACTIVITY(children) \
    ID("Activity ID"), \
    POLYMORPHIC("WhoId", "Name ID", LIST(PEOPLE), .flags = FIELD_CASCADE, CHILDREN(children)), \
    POLYMORPHIC("WhatId", "Related To ID", LIST(BUSINESS), .flags = FIELD_CASCADE, CHILDREN(children)), \
    TEXT("Subject", "Subject", 255, .flags = FIELD_NAME), \
    DESCRIPTION("Description"), \
    LOOKUP("AccountId", "Account ID", "Account", .flags = FIELD_READ_ONLY, \
           ON_SAVE("IF(ISBLANK(WhatId), Who:Contact.AccountId, What:Account.Id & What:Opportunity.AccountId & " \
                   "What:Case.AccountId & What:Contract.AccountId & What:Order.AccountId)")), \
    IS_DELETED, \
    AUDIT, \
    FLAG("IsArchived", "Archived", .flags = FIELD_READ_ONLY), \
    F("ReminderDateTime", DATE_TIME, "Reminder Date/Time"), \
    FLAG("IsReminderSet", "Reminder Set")

/* A series is stored as given: no further activities are made from it. */
#define RECURRENCE(object, children) \
    LOOKUP("RecurrenceActivityId", "Recurrence Activity ID", object, .flags = FIELD_READ_ONLY, CHILDREN(children)), \
    FLAG("IsRecurrence", "Create Recurring Series", .flags = FIELD_CREATE_ONLY), \
    F("RecurrenceEndDateOnly", DATE, "Recurrence End"), \
    F("RecurrenceTimeZoneSidKey", PICKLIST, "Recurrence Time Zone", FIXED_LIST), \
    F("RecurrenceType", PICKLIST, "Recurrence Type", FIXED_LIST), \
    F("RecurrenceInterval", INTEGER, "Recurrence Interval"), \
    F("RecurrenceDayOfWeekMask", INTEGER, "Recurrence Day of Week Mask"), \
    F("RecurrenceDayOfMonth", INTEGER, "Recurrence Day of Month"), \
    F("RecurrenceInstance", PICKLIST, "Recurrence Instance", FIXED_LIST), \
    F("RecurrenceMonthOfYear", PICKLIST, "Recurrence Month of Year", FIXED_LIST)

static const struct field task[] = {
    ACTIVITY("Tasks"),
    OWNER_OR_QUEUE,
    F("ActivityDate", DATE, "Due Date Only"),
    PICKLIST("Status", "Status", LIST("Not Started", "In Progress", "Completed", "Waiting on someone else", "Deferred"),
             .flags = FIELD_REQUIRED, .default_text = "Not Started"),
    PICKLIST("Priority", "Priority", LIST("High", "Normal", "Low"), .flags = FIELD_REQUIRED, .default_text = "Normal"),
    PICKLIST("Type", "Type", LIST("Call", "Email", "Meeting", "Other")),
    FLAG("IsHighPriority", "High Priority", ON_READ("Priority = 'High'")),
    FLAG("IsClosed", "Closed", .flags = FIELD_READ_ONLY, ON_SAVE("Status = 'Completed'")),
    F("CompletedDateTime", DATE_TIME, "Completed Date", .flags = FIELD_READ_ONLY,
      ON_SAVE("IF(IsClosed, BLANKVALUE(CompletedDateTime, NOW()), NULL)")),
    F("CallDurationInSeconds", INTEGER, "Call Duration", .precision = 8),
    PICKLIST("CallType", "Call Type", LIST("Internal", "Inbound", "Outbound"), FIXED_LIST),
    TEXT("CallDisposition", "Call Result", 255),
    TEXT("CallObject", "Call Object Identifier", 255),
    RECURRENCE("Task", "RecurringTasks"),
    F("RecurrenceStartDateOnly", DATE, "Recurrence Start"),
    F("RecurrenceRegeneratedType", PICKLIST, "Repeat This Task", FIXED_LIST),
    PICKLIST("TaskSubtype", "Task Subtype", LIST("Task", "Email", "ListEmail", "Cadence", "Call"),
             .flags = FIELD_CREATE_ONLY, .default_text = "Task", FIXED_LIST),
};

/* An event's start may be given in three ways and its length in two. The others follow. */
static const struct field event[] = {
    ACTIVITY("Events"),
    POLYMORPHIC("OwnerId", "Assigned To ID", LIST("User", "Calendar"), .flags = FIELD_REQUIRED),
    TEXT("Location", "Location", 255),
    FLAG("IsAllDayEvent", "All-Day Event"),
    F("StartDateTime", DATE_TIME, "Start Date Time",
      ON_SAVE("IF(!ISBLANK(StartDateTime) && (ISCHANGED(StartDateTime) || !ISCHANGED(IF(IsAllDayEvent, "
              "DATETIMEVALUE(ActivityDate), ActivityDateTime))), StartDateTime, "
              "IF(IsAllDayEvent, DATETIMEVALUE(ActivityDate), ActivityDateTime))")),
    F("DurationInMinutes", INTEGER, "Duration", .precision = 8,
      ON_SAVE("IF(ISBLANK(DurationInMinutes) || ISCHANGED(EndDateTime), BLANKVALUE(ROUND((EndDateTime - StartDateTime) "
              "* 1440, 0), IF(IsAllDayEvent, 0, NULL)) + IF(IsAllDayEvent, 1440, 0), DurationInMinutes)")),
    F("EndDateTime", DATE_TIME, "End Date Time", ON_SAVE("StartDateTime + (DurationInMinutes / 1440 - IF(IsAllDayEvent, 1, 0))")),
    F("ActivityDateTime", DATE_TIME, "Due Date Time", ON_SAVE("IF(IsAllDayEvent, NULL, StartDateTime)")),
    F("ActivityDate", DATE, "Due Date Only", ON_SAVE("DATEVALUE(StartDateTime)")),
    F("EndDate", DATE, "End Date", ON_READ("DATEVALUE(EndDateTime)")),
    PICKLIST("Type", "Type", LIST("Call", "Email", "Meeting", "Other")),
    FLAG("IsPrivate", "Private"),
    PICKLIST("ShowAs", "Show Time As", LIST("Busy", "OutOfOffice", "Free"), .default_text = "Busy", FIXED_LIST),
    FLAG("IsChild", "Is Child", .flags = FIELD_READ_ONLY),
    FLAG("IsGroupEvent", "Is Group Event", .flags = FIELD_READ_ONLY),
    F("GroupEventType", PICKLIST, "Group Event Type", .flags = FIELD_READ_ONLY, .default_text = "0", FIXED_LIST),
    RECURRENCE("Event", "RecurringEvents"),
    F("RecurrenceStartDateTime", DATE_TIME, "Recurrence Start"),
    FLAG("IsRecurrence2", "Repeat", .flags = FIELD_READ_ONLY),
    FLAG("IsRecurrence2Exception", "Is Exception", .flags = FIELD_READ_ONLY),
    FLAG("IsRecurrence2Exclusion", "Historical Event, Not Following Recurrence", .flags = FIELD_READ_ONLY),
    F("Recurrence2PatternText", TEXT_AREA, "Recurrence Pattern", .flags = FIELD_CREATE_ONLY, .length = 512),
    F("Recurrence2PatternVersion", PICKLIST, "Pattern Version", .flags = FIELD_READ_ONLY, FIXED_LIST),
    F("Recurrence2PatternStartDate", DATE_TIME, "Recurrence Pattern Start Date", .flags = FIELD_READ_ONLY),
    TEXT("Recurrence2PatternTimeZone", "Recurrence Pattern Time Zone Reference", 255, .flags = FIELD_READ_ONLY),
    PICKLIST("EventSubtype", "Event Subtype", LIST("Event"), .flags = FIELD_CREATE_ONLY, .default_text = "Event", FIXED_LIST),
};

static const struct field note[] = {
    ID("Note Id"),
    IS_DELETED,
    POLYMORPHIC("ParentId", "Parent ID", LIST(BUSINESS, PEOPLE), .flags = MASTER_DETAIL, CHILDREN("Notes")),
    TEXT("Title", "Title", 80, .flags = FIELD_REQUIRED | FIELD_NAME | FIELD_ID_LOOKUP),
    FLAG("IsPrivate", "Private"),
    F("Body", LONG_TEXT, "Body", .length = 32000),
    OWNER,
    AUDIT,
};

static const struct field case_comment[] = {
    ID("Case Comment ID"),
    LOOKUP("ParentId", "Parent ID", "Case", .flags = MASTER_DETAIL, CHILDREN("CaseComments")),
    FLAG("IsPublished", "Published"),
    F("CommentBody", TEXT_AREA, "Body", .length = 4000),
    AUDIT,
    IS_DELETED,
};

static const struct field email_message[] = {
    ID("Email Message ID"),
    LOOKUP("ParentId", "Case ID", "Case", .flags = FIELD_CASCADE | FIELD_CREATE_ONLY, CHILDREN("EmailMessages")),
    LOOKUP("ActivityId", "Activity ID", "Task", .flags = FIELD_CREATE_ONLY),
    AUDIT,
    F("TextBody", LONG_TEXT, "Text Body"),
    F("HtmlBody", LONG_TEXT, "HTML Body"),
    F("Headers", LONG_TEXT, "Headers", .length = 32000),
    TEXT("Subject", "Subject", 3000, .flags = FIELD_NAME),
    TEXT("FromName", "From Name", 1000),
    F("FromAddress", EMAIL, "From Address", .length = 1000),
    TEXT("ToAddress", "To Address", 4000),
    TEXT("CcAddress", "CC Address", 4000),
    TEXT("BccAddress", "BCC Address", 4000),
    FLAG("Incoming", "Is Incoming", .flags = FIELD_CREATE_ONLY),
    FLAG("HasAttachment", "Has Attachment", .flags = FIELD_READ_ONLY, ROLL_UP(COUNT, "Attachment", "ParentId")),
    PICKLIST("Status", "Status", LIST("0", "1", "2", "3", "4", "5"), .default_text = "0", FIXED_LIST),
    F("MessageDate", DATE_TIME, "Message Date", .default_formula = "NOW()"),
    IS_DELETED,
    LOOKUP("ReplyToEmailMessageId", "Email Message ID", "EmailMessage", .flags = FIELD_CREATE_ONLY),
    FLAG("IsExternallyVisible", "Is Externally Visible"),
    TEXT("MessageIdentifier", "Message ID", 255, .flags = FIELD_ID_LOOKUP),
    TEXT("ThreadIdentifier", "Thread ID", 255, .flags = FIELD_ID_LOOKUP),
    FLAG("IsClientManaged", "Is Client Managed", .flags = FIELD_CREATE_ONLY),
    POLYMORPHIC("RelatedToId", "Related To ID", LIST(BUSINESS), CHILDREN("Emails")),
};

static const struct field attachment[] = {
    ID("Attachment ID"),
    IS_DELETED,
    POLYMORPHIC("ParentId", "Parent ID", LIST(BUSINESS, PEOPLE, "EmailMessage", "Event", "Task"), .flags = MASTER_DETAIL,
                CHILDREN("Attachments")),
    NAME("File Name", 255),
    FLAG("IsPrivate", "Private"),
    TEXT("ContentType", "Content Type", 120),
    F("BodyLength", INTEGER, "Body Length", .flags = FIELD_READ_ONLY),
    F("Body", BLOB, "Body", .flags = FIELD_REQUIRED),
    OWNER,
    AUDIT,
    F("Description", TEXT_AREA, "Description", .length = 500),
};

#define LATEST(name, type, label) F(name, type, label, ON_READ("LatestPublishedVersion." name))

static const struct field content_document[] = {
    ID("ContentDocument ID"),
    AUDIT,
    FLAG("IsArchived", "Is Archived"),
    IS_DELETED,
    OWNER,
    TEXT("Title", "Title", 255, .flags = FIELD_REQUIRED | FIELD_NAME),
    F("PublishStatus", PICKLIST, "Publish Status", .flags = FIELD_READ_ONLY, .default_text = "R", FIXED_LIST),
    LOOKUP("LatestPublishedVersionId", "Latest Published Version ID", "ContentVersion", .flags = FIELD_READ_ONLY),
    LOOKUP("ParentId", "Parent ID", "ContentWorkspace"),
    LAST_VIEWED,
    F("Description", TEXT_AREA, "Description", .length = 1000),
    LATEST("ContentSize", INTEGER, "Size"),
    LATEST("FileType", TEXT, "File Type"),
    LATEST("FileExtension", TEXT, "File Extension"),
    LATEST("ContentModifiedDate", DATE_TIME, "Content Modified Date"),
    F("SharingOption", PICKLIST, "Prevent others from sharing and unsharing", .default_text = "A", FIXED_LIST),
    F("SharingPrivacy", PICKLIST, "File Privacy on Records", .default_text = "N", FIXED_LIST),
};

#define ANY_RECORD LIST(BUSINESS, PEOPLE, "EmailMessage", "Event", "Task", "User", "Organization")

static const struct field content_version[] = {
    ID("ContentVersion ID"),
    LOOKUP("ContentDocumentId", "ContentDocument ID", "ContentDocument", .flags = FIELD_CASCADE | FIELD_CREATE_ONLY,
           CHILDREN("ContentVersions")),
    FLAG("IsLatest", "Is Latest", ON_READ("ContentDocument.LatestPublishedVersionId = Id")),
    F("ContentUrl", URL, "Content URL"),
    TEXT("VersionNumber", "Version Number", 20, .flags = FIELD_READ_ONLY,
         .default_formula = "TEXT(BLANKVALUE(VALUE(ContentDocument.LatestPublishedVersion.VersionNumber), 0) + 1)"),
    TEXT("Title", "Title", 255, .flags = FIELD_REQUIRED | FIELD_NAME, .default_formula = "PathOnClient"),
    F("Description", TEXT_AREA, "Description", .length = 1000),
    TEXT("ReasonForChange", "Reason For Change", 255),
    F("SharingOption", PICKLIST, "Prevent others from sharing and unsharing", .default_text = "A", FIXED_LIST),
    F("SharingPrivacy", PICKLIST, "File Privacy on Records", .default_text = "N", FIXED_LIST),
    TEXT("PathOnClient", "Path On Client", 500, .flags = FIELD_CREATE_ONLY),
    IS_DELETED,
    F("ContentModifiedDate", DATE_TIME, "Content Modified Date", .flags = FIELD_READ_ONLY, .default_formula = "NOW()"),
    OWNER,
    AUDIT,
    F("TagCsv", TEXT_AREA, "Tags", .length = 2000),
    TEXT("FileExtension", "File Extension", 40,
         ON_READ("LOWER(RIGHT(PathOnClient, FIND('.', REVERSE(PathOnClient)) - 1))")),
    TEXT("FileType", "File Type", 20,
         ON_READ("CASE(FileExtension, '', 'UNKNOWN', 'txt', 'TEXT', 'docx', 'WORD_X', 'xlsx', 'EXCEL_X', UPPER(FileExtension))")),
    F("PublishStatus", PICKLIST, "Publish Status", .flags = FIELD_READ_ONLY, .default_text = "R", FIXED_LIST),
    F("ContentSize", INTEGER, "Size", .flags = FIELD_READ_ONLY),
    F("VersionData", BLOB, "Version Data"),
    TEXT("VersionDataUrl", "Version Data URL", 255,
         ON_READ("'https://orgsim.example/sfc/servlet.shepherd/version/download/' & Id")),
    POLYMORPHIC("FirstPublishLocationId", "First Publish Location ID", ANY_RECORD, .flags = FIELD_CREATE_ONLY),
    F("Origin", PICKLIST, "Content Origin", .flags = FIELD_CREATE_ONLY, .default_text = "C", FIXED_LIST),
    F("ContentLocation", PICKLIST, "Content Location", .flags = FIELD_CREATE_ONLY, .default_text = "S", FIXED_LIST),
    TEXT("Checksum", "Checksum", 50, .flags = FIELD_READ_ONLY),
    FLAG("IsMajorVersion", "Major Version", .flags = FIELD_CREATE_ONLY, .default_text = "true"),
};

static const struct field content_document_link[] = {
    ID("ContentDocumentLink ID"),
    POLYMORPHIC("LinkedEntityId", "Linked Entity ID", ANY_RECORD, .flags = MASTER_DETAIL, CHILDREN("ContentDocumentLinks")),
    LOOKUP("ContentDocumentId", "ContentDocument ID", "ContentDocument", .flags = MASTER_DETAIL, CHILDREN("ContentDocumentLinks")),
    IS_DELETED,
    MODSTAMP,
    PICKLIST("ShareType", "Share Type", LIST("V", "C", "I"), .default_text = "V", FIXED_LIST),
    PICKLIST("Visibility", "Visibility", LIST("AllUsers", "InternalUsers", "SharedUsers"), .default_text = "AllUsers", FIXED_LIST),
};

/* A rule without a message says that its field is missing. */
#define REQUIRED_IF(formula_, field_) RULE(formula_, field_, NULL)
#define LEAD_WITH_WHAT \
    RULE("!ISBLANK(Who:Lead.Id) && !ISBLANK(WhatId)", "WhatId", "Related To ID: cannot specify whatID with lead whoID")

const struct object_template standard_activity_objects[] = {
    {"Task", "Task", NULL, "00T", STREAMED, FIELDS(task), RULES(LEAD_WITH_WHAT)},
    {"Event", "Event", NULL, "00U", OBJECT_CHANGE_EVENTS, FIELDS(event),
     RULES(LEAD_WITH_WHAT,
           REQUIRED_IF("ISBLANK(EndDateTime)", "DurationInMinutes"),
           RULE("DurationInMinutes < 0", "DurationInMinutes", "Event duration cannot be negative: Duration"))},
    {"Note", "Note", NULL, "002", 0, FIELDS(note)},
    {"CaseComment", "Case Comment", NULL, "00a", 0, FIELDS(case_comment)},
    {"EmailMessage", "Email Message", NULL, "02s", OBJECT_CHANGE_EVENTS, FIELDS(email_message)},
    {"Attachment", "Attachment", NULL, "00P", 0, FIELDS(attachment)},
    {"ContentDocument", "Content Document", NULL, "069", OBJECT_CHANGE_EVENTS | OBJECT_NO_CREATE, FIELDS(content_document)},
    {"ContentVersion", "Content Version", NULL, "068", OBJECT_CHANGE_EVENTS | OBJECT_NO_DELETE, FIELDS(content_version)},
    {"ContentDocumentLink", "Content Document Link", NULL, "06A", OBJECT_CHANGE_EVENTS, FIELDS(content_document_link)},
    {0},
};
/* clang-format on */
