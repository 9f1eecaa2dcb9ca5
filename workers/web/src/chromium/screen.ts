import type { Viewport } from '@paddock/contracts';
import type { Frame } from '@paddock/engine';
import { DEFAULT_VIEWPORT, type CaptureWishes } from '../browser';
import { frameOf } from '../pictures';
import type { Session } from './connection';

const FILM = { format: 'jpeg', quality: 70 } as const;
const LOSSLESS = { format: 'png', quality: undefined } as const;
const ONE_PIXEL = { x: 0, y: 0, width: 1, height: 1, scale: 1 };

/**
 * A tab's size and pixels. Rasterising is a fifth of a page's cost, so until something needs the pixels only one is
 * drawn. The page cannot tell: it is laid out, painted and animated at its whole size either way.
 */
export class Screen {
  private viewport = DEFAULT_VIEWPORT;
  private turnedOn?: Promise<void>;
  /** Resolves once the page, if there is one, has been drawn whole. */
  private drawn?: Promise<unknown>;

  constructor(
    private readonly session: Session,
    /** Whether no page has been opened yet. */
    private readonly isBlank: () => boolean,
    /** From the start only where another tool may look at any time. */
    private isOn: boolean,
  ) {
    if (isOn) this.drawn = this.turnedOn = Promise.resolve();
  }

  resize(viewport: Viewport): Promise<void> {
    const { width, height, scale = 1 } = (this.viewport = viewport);
    return this.session.send('Emulation.setDeviceMetricsOverride', {
      width,
      height,
      screenWidth: width,
      screenHeight: height,
      deviceScaleFactor: scale,
      mobile: false,
      viewport: this.isOn ? undefined : ONE_PIXEL,
    });
  }

  /** Draws every pixel from now on. */
  turnOn(): Promise<void> {
    this.isOn = true;
    if (this.isBlank()) this.drawn = Promise.resolve();
    return (this.turnedOn ??= this.resize(this.viewport).catch((error: unknown) => {
      // The document may only have been replaced meanwhile.
      this.turnedOn = undefined;
      throw error;
    }));
  }

  async capture(
    { width, height, scale: ratio = 1 }: Viewport,
    { scale = ratio, lossy }: CaptureWishes,
  ): Promise<Frame> {
    await this.turnOn();
    const view = scale === ratio ? undefined : (await this.session.send('Page.getLayoutMetrics')).cssVisualViewport;
    const clip = view && { x: view.pageX, y: view.pageY, width, height, scale: scale / ratio };
    const { format, quality } = lossy ? FILM : LOSSLESS;
    const { data } = await this.session.send('Page.captureScreenshot', {
      format,
      quality,
      optimizeForSpeed: true,
      clip,
    });
    return frameOf(data, format, width);
  }

  film(listener: (frame: Frame) => void, side: number): () => void {
    const { session } = this;
    let isStopped = false;
    const start = (): void => {
      if (isStopped) return;
      session.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
        session.tell('Page.screencastFrameAck', { sessionId });
        listener(frameOf(data, FILM.format, metadata.deviceWidth, metadata.timestamp && metadata.timestamp * 1_000));
      });
      session.tell('Page.startScreencast', { ...FILM, maxWidth: side, maxHeight: side });
    };
    // A screencast begins with the last frame drawn, which may still be the one pixel. A screenshot waits for a new one.
    this.turnOn()
      .then(() => (this.drawn ??= this.capture(this.viewport, { lossy: true })))
      .then(start, start);
    return () => {
      isStopped = true;
      session.tell('Page.stopScreencast');
    };
  }
}
