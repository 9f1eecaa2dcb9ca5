import type { Box } from '@paddock/contracts';
import { isBlank, toPixels, type Picture } from '../picture';
import { inThread } from '../thread';

/** Whether all that a picture shows outside some boxes is of one colour; or nothing, if the boxes cover it all. */
export function isBlankOutside(picture: Picture, boxes: Box[], signal?: AbortSignal): Promise<boolean | undefined> {
  return inThread(
    'isPlain',
    { image: picture.image, masks: boxes.flatMap((box) => toPixels(box, picture) ?? []) },
    signal,
  );
}

/** Whether the part that a check looked at is of one colour, so that its holding says nothing of the application. */
export const showsNothing = async (picture: Picture, ignored: Box[], signal: AbortSignal): Promise<boolean> =>
  ignored.length === 0 ? isBlank(picture) : (await isBlankOutside(picture, ignored, signal)) !== false;
