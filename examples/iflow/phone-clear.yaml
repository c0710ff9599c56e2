name: The tutorial's iFlow sends a cleared phone as null
flow: {iflow: customer-master}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}
  - start: {}
  - update: {record: elbtal, fields: {Phone: null}}
  - expect:
      target:
        - items: [{reference: "${elbtal}", operation: UPDATE, fields: {$exact: {Phone: null}}}]
