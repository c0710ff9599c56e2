# What SKYVVA's receiver and an inbound interface do with an upload. The scenarios are in scenarios/auto-switch.

- id: AUTO-SWITCH-THRESHOLDS
  text: >-
    An upload goes as Normal up to the interface's Integrate Max Size, as Batch up to its Batch Max Size, and as
    Bulk above that. Both bounds are inclusive.
  level: MUST
  standards: [skyvva]
  why: The tier decides whether records are written at once or wait in baskets.
  fix: Read both sizes from the interface, and compare the number of roots with "at most".

- id: AUTO-SWITCH-ROOTS-ONLY
  text: Only root records count towards the thresholds.
  level: MUST
  standards: [skyvva]
  why: Counting children sends a small upload into baskets, where it waits although the caller expects it written.
  fix: Count the elements named after the interface's own object.

- id: AUTO-SWITCH-BASKETS
  text: Normal is one call. Batch and Bulk are one call for each part, and each part waits in a basket.
  level: MUST
  standards: [skyvva]
  why: Support looks for a request by its baskets, so their number and mode have to follow from its size.
  fix: Cut the upload between roots, and send each part with the tier as its mode.

- id: AUTO-SWITCH-PART-SIZE
  text: >-
    A Batch part has the first size that is set of the interface's Package Size, its Records per Batch, its
    group's, and the integration's Packet; otherwise 20.
  level: MUST
  standards: [skyvva]
  why: The size sets the number of calls and baskets. 4,460 roots make 223 of each by default.
  fix: Read all four fields with the interface, and take the first that has a value.

- id: AUTO-SWITCH-BULK-SIZE
  text: Batch Package Size has no effect on any part. A Bulk part has the Bulk Package Size.
  level: MUST
  standards: [skyvva]
  why: The field with the most likely name is the wrong one, and changing it looks like a setting that was ignored.
  fix: Never read Batch_Package_Size__c.

- id: AUTO-SWITCH-CHANNEL-MODE
  text: The channel's mode chooses the tier, whatever the interface's Use Auto-Switch Mode and Bulk Mode say.
  level: MUST
  standards: [skyvva]
  why: Those boxes only list the interface on the Bulk Control Board. Without them a Bulk upload still runs, unseen.
  fix: Take the mode from the channel, and tick Use Auto-Switch Mode to watch Bulk uploads.

- id: AUTO-SWITCH-PROCESSING-MODE
  text: The interface's Processing Mode is independent of the channel's mode.
  level: MUST
  standards: [skyvva]
  why: One says how SKYVVA answers, and the other how the upload is cut.
  fix: Choose the tier by size alone, and send a Normal upload in the interface's own Processing Mode.

- id: AUTO-SWITCH-MAPPING
  text: >-
    An XML upload maps to fields by name. Children are the elements inside a root that are named after the child
    object, and each child object has a sub-interface.
  level: MUST
  standards: [skyvva]
  why: External Mapping has no field list, so the names in the upload are the whole contract.
  fix: Name elements after API names, and put each Contact directly inside its Account.

- id: AUTO-SWITCH-UPSERT
  text: Accounts and their Contacts are created or updated by their ERP IDs.
  level: MUST
  standards: [skyvva]
  why: An upload that is sent again must not double the records.
  fix: Give the interface and each sub-interface an external ID.

- id: AUTO-SWITCH-CALLER
  text: The flow starts from an HTTPS endpoint, which answers 403 to a caller who is not entitled to it.
  level: MUST
  standards: [skyvva]
  why: The endpoint writes to Salesforce with the channel's own login.
  fix: Give the calling user the role that the HTTPS sender names.

- id: AUTO-SWITCH-TIMEOUT
  text: The receiver waits for each call as long as its timeout says.
  level: SHOULD
  standards: [skyvva]
  why: A call that times out may have been processed all the same, and the caller cannot tell.
  fix: Raise the receiver's timeout for large uploads.

- id: AUTO-SWITCH-ACCEPTED
  text: An asynchronous reply and a completed message mean that an upload was accepted, not that it was processed.
  level: MUST
  standards: [skyvva]
  why: Baskets can wait and single records can fail while the caller and the message log show success.
  fix: Check the baskets and SKYVVA's messages, not the reply.
