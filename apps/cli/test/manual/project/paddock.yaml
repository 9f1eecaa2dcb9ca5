env: { APP: 'http://localhost:3000' }
