import { phoneDriver } from '@paddock/mobile/driver';

export const driver = phoneDriver(['ANDROID_SERIAL', 'ANDROID_ADB_SERVER_PORT'], () => import('./worker'));
