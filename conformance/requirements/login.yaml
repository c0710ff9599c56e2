# Connection and common settings. The scenarios are in scenarios/login.

- id: LOGIN-CHANNEL-IDENTITY
  text: A channel has a name and may have a description; its direction and adapter type are fixed.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: The name is how logs and saved positions tell channels apart.
  fix: Give each channel a name of its own.

- id: LOGIN-TRANSPORTS
  text: Platform and change events use Pub/Sub; PushTopic and generic events use CometD.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: Pub/Sub needs its own host and port through the firewall, and does not carry PushTopics.
  fix: Choose the transport by the event type.

- id: LOGIN-CHANNEL-EXISTS
  text: The sender creates no PushTopic, and reports a channel that does not exist.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: Being deployed does not mean being subscribed.
  fix: Create the channel in Salesforce first.

- id: LOGIN-PERMISSIONS
  text: >-
    The sender sees only what its user may see, and reports a subscription that is refused for a permission.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: A hidden field is simply missing from events, with no error.
  fix: Give the user API Enabled, and read access to the objects and fields.

- id: LOGIN-FLOWS
  text: >-
    The sender signs in at the login URL and /services/oauth2/token, by password unless client credentials
    are chosen.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: The login URL is a base address.
  fix: Leave the path out of the login URL.

- id: LOGIN-FLOW-PREREQUISITES
  text: A flow that the org does not offer is reported in the org's own words, and tried again.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: >-
    Client credentials need the My Domain address, the flow enabled and a run-as user; an org may block the
    password flow.
  fix: Use the My Domain address, and check the policies of the connected app.

- id: LOGIN-CREDENTIALS
  text: >-
    Both flows need the client credential; only the password flow uses the user credential, with any
    security token appended.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: Credentials are saved entries that go stale when a secret is changed in Salesforce.
  fix: Update the saved entry whenever a password, token or secret changes.

- id: LOGIN-FAILURE-IS-REPORTED
  text: >-
    When the login after a 401 fails too, the call fails promptly with that error, and a later one works
    again.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [query]
  why: A call that waits for a token for ever fires no error handler and no alert.
  fix: Pass a failed login on to everything that waits for it.

- id: LOGIN-RATE
  text: A consumer keeps its token until it is rejected, and pauses after a refused login.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd, query]
  why: >-
    Logins are limited by user and hour, and past the limit every integration of that user is locked out.
  fix: Share one token, and back off.

- id: LOGIN-API-VERSION
  text: Requests use the configured API version, which must be 52.0 or later.
  level: MUST
  standards: [skyvva]
  features: [cometd, query]
  why: The version decides which fields and behaviours the org shows.
  fix: Set the API version to 52.0 or later.

- id: LOGIN-FORMAT
  text: The body is JSON or XML for events and queries alike, and Pretty Print changes only its layout.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: Mappings further on depend on the format.
  fix: Choose the format that the next step reads.

- id: LOGIN-LOGGING
  text: The logging option decides which levels are logged.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub, cometd, query]
  why: Trace shows message bodies, which may be personal data.
  fix: Use Trace only while looking for a fault.
