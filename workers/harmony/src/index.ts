import { phoneDriver } from '@paddock/mobile/driver';

export const driver = phoneDriver(['OHOS_HDC_SERVER_PORT'], () => import('./worker'));
