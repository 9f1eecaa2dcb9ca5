export default {
  testDir: 'tests',
  fullyParallel: true,
  workers: 1,
  reporter: [['list'], ['junit', { outputFile: 'results.xml' }]],
};
