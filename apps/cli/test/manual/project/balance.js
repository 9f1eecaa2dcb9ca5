fetch('http://localhost:3000/api/balance').then(async (response) => console.log(await response.text()));
