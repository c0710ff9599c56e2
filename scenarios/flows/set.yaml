name: A set step that fails changes nothing, and one may change the media type alone
complaints:
  - A header or property has the wrong value after a set step
sender: {https: /notes}
flow:
  steps: [{set: {headers: {Mark: set}, body: "${headers.Missing}"}}]
  onError: [{set: {contentType: text/csv}}, {name: Deliver, http: {}}]
steps:
  - start: {}
  - post: {path: /notes, body: "a,b"}
  - expect:
      messages: [{steps: {Deliver: {headers: {Mark: {$absent: true}}}}}]
      journal: {call: [{body: "a,b", contentType: text/csv}]}
