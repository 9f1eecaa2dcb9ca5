url: http://localhost:3000/login
---
- tapOn: Name
- inputText: ann
- pressKey: Enter
- assertVisible: Your orders
