name: Simple expressions read headers, properties, the body and the calendar
complaints:
  - An exchange property is empty in the next step
  - The router condition on a header or property does not match
sender: {https: /in}
flow:
  steps:
    - set:
        headers: {Region: north}
        properties: {count: 10, limit: "9", which: count, id: {$xpath: /order/id}}
    - check: {$simple: "${header.region} = 'north' and ${property.count} > ${property.limit} and ${property.none} = null"}
    - check: {$simple: "${property.id} in '6,7' and ${body} regex '<order>.*' and ${property.id} not contains '8'"}
    - check: {$xpath: /order/id = $id}
    - route:
        - when: {$simple: "${property.id} = '7' or ${property.id} = '8' and ${property.id} = '9'"}
          steps: [{end: error}]
    - repeat:
        while: {$simple: "${property.CamelLoopIndex} < 2"}
        steps: [{set: {properties: {rounds: {$simple: "${property.rounds}${property.CamelLoopIndex}"}}}}]
    - set:
        body:
          $simple: "${header.Region.toUpperCase()} ${property.${property.which}} ${property.rounds} ${date:now-1h:yyyy-MM-dd'T'HH:mm:ss.SSSX}"
    - http: {}
steps:
  - start: {}
  - post: {path: /in, body: <order><id>7</id></order>}
  - expect:
      target: [NORTH 10 012 2026-01-05T09:00:00.000Z]
