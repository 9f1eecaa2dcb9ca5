import { expect, test } from '@playwright/test';

for (const product of ['Saddle', 'Bridle']) {
  test(`sells a ${product}`, async ({ page }) => {
    await page.goto('http://localhost:3000');
    await expect(page.getByText(product)).toBeVisible();
  });
}
