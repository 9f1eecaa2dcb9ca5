import { Builder } from 'selenium-webdriver';

const driver = await new Builder().forBrowser('chrome').build();
await driver.get('http://localhost:3000');
console.log(`Selenium saw ${await driver.getTitle()}`);
await driver.quit();
