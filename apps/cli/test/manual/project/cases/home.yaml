name: The shop opens
target: { platform: web, url: '${APP}' }
steps:
  - expect: { role: heading, name: Tack shop }
