# Schedule Processing: the saved query of a SKYVVA Interface, run at set times.

- id: QUERY-FROM-INTERFACE
  text: A run uses the query saved on the named Interface, which must belong to the named Integration.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Interface names repeat between Integrations, and the wrong one exports the wrong records.
  fix: Look the Interface up by both names, and fail the run if there is none.

- id: QUERY-CACHED
  text: The saved query is read once after each start, so an edit takes effect only after a restart.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: An edit that seems to do nothing is a common ticket, and a lookup for each run spends API calls.
  fix: Keep the query in memory until the channel stops.

- id: QUERY-NEEDS-READ-ACCESS
  text: A run fails visibly when the user cannot read the Integration, the Interface, or a queried object or field.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Salesforce reports a missing permission as an unknown name, which is easily taken for having no data.
  fix: Report Salesforce's error with the run, and try again at the next one.

- id: QUERY-OPERATION
  text: Query leaves out deleted records, and Query All includes them.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: A target that mirrors deletes sees them only through Query All.
  fix: Call the queryAll resource for Query All.

- id: QUERY-EVERY-PAGE
  text: Every page of the result is followed, across a new login too, and each row is sent once in a run.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: A query that fits one page in testing needs several in production.
  fix: Follow nextRecordsUrl until done is true.

- id: QUERY-GROUPS
  text: With a custom package size, 50 by default, each page is cut into groups, and no group spans two pages.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Flows size their work by the group, and must expect a short one at the end of every page.
  fix: Cut each page by itself.

- id: QUERY-PROGRESS
  text: totalSize counts the whole query in every message, and done is true only in the last message of a run.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: A flow that finishes its work on done would do so too early.
  fix: Copy totalSize from the page, and set done only for the last group of the last page.

- id: QUERY-EMPTY-RUN
  text: A successful query with no rows sends no message.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: A target may take an empty list to mean that everything was deleted.
  fix: Record the run as completed, and start no flow.

- id: QUERY-NO-WATERMARK
  text: Every run executes the whole query again, and keeps no watermark.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: A row can commit after one with a later stamp, and a watermark would pass over it for good.
  fix: Leave the selection to the query, with a lookback that overlaps the run before.

- id: QUERY-FAILURES-APART
  text: A failure to read and a failure to deliver are each reported, apart, and neither as an empty result.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: They have different remedies, and an error that is counted as zero rows hides missing data.
  fix: Give the run the status of the reading, and each message the status of its delivery.

- id: QUERY-INCOMPLETE-RUN
  text: A run that fails after its first page ends at once as incomplete, and the next one starts from the beginning.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Some rows are missing at the target, and neither a dead locator nor a spent allowance recovers on a retry.
  fix: End the run with the error, discard the locator, and wait for the schedule.

- id: QUERY-MESSAGE-SHAPES
  text: JSON has the records in QueryResult under the object's name, XML in QueryResult/records, both without attributes.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Mappings are written against these paths, which differ between the two formats.
  fix: Remove attributes at every level, and name the records after the queried object.

- id: QUERY-ON-SCHEDULE
  text: The scheduler starts runs in its time zone, and skips a firing while a run is still going.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Two runs at once would send their pages mixed together.
  fix: Start a run only when none is under way, and record the firing that was skipped.
