// A tab's pixels are drawn only once something needs them. Neither the page nor a late watcher can tell.
import { colourOf, useWeb, valueOf } from './support';

const web = useWeb();

const WITNESS = `<h1>Title</h1><button style="position: absolute; left: 900px; top: 3000px">Far</button>
  <div style="height: 6000px"></div>
  <script>
    const events = [];
    for (const type of ['resize', 'blur', 'click'])
      addEventListener(type, (event) => events.push([type, event.clientX, event.clientY, event.pageY]));
    visualViewport.onresize = document.onvisibilitychange = ({ type }) => events.push([type]);
    const [title, far] = document.body.children;
    const happenings = [
      new Promise((done) => new PerformanceObserver(done).observe({ type: 'largest-contentful-paint', buffered: true })),
      new Promise((done) => new IntersectionObserver((seen) => seen.at(-1).isIntersecting && done()).observe(far)),
      title.animate({ opacity: [0.5, 1] }, 50).finished,
    ];
    const sizes = () => [innerWidth, innerHeight, outerWidth, outerHeight, screen.width, visualViewport.width, scrollY];
    const testify = () => Promise.all(happenings).then(() => ({ events, sizes: sizes(), ratio: devicePixelRatio }));
    happenings[0].then(() => (document.title = 'Painted'));
  </script>`;

test.each([
  ['the usual size', undefined],
  ["a phone's", { width: 390, height: 844, scale: 3 }],
])('a page of %s sees the same whether or not it is drawn, or begins to be', async (_, viewport) => {
  const steps = [{ expect: { title: 'Painted' } }, { click: 'Far' }];
  const drawn = await web.open(WITNESS, { viewport }, { context: { fullEvidence: true } });
  await drawn.pass(...steps);
  const testimony = await valueOf(drawn, 'testify()');
  expect(testimony.events).toEqual([['click', ...Array(3).fill(expect.any(Number))]]);

  const undrawn = await web.open(WITNESS, { viewport }, { device: 'web-2' });
  await undrawn.pass(...steps);
  expect(await valueOf(undrawn, 'testify()')).toEqual(testimony);
  await undrawn.pass({ screenshot: null });
  expect(await valueOf(undrawn, 'testify()')).toEqual(testimony);
});

test('a screenshot that is asked for as the page goes to another site is whole', async () => {
  const next = web.otherOrigin + web.route('<body style="background: lime">There');
  const page = await web.open(`<button onclick="setTimeout(() => (location = '${next}'))">Go</button>`);
  await page.pass({ click: 'Go' }, { screenshot: null }, { expect: 'There' }, { screenshot: null });
  expect(await colourOf(page.kept.at(-1).data)).toBe('0, 255, 0');
});

describe('of a page that has been scrolled', () => {
  const scrolled = async () => {
    const page = await web.open(`<body style="margin: 0"><div style="height: 2000px; background: red"></div>
      <div style="height: 2000px; background: lime"></div>`);
    await page.pass({ eval: 'scrollTo(0, 2500)' });
    return page;
  };

  test('the first screenshot is whole', async () => {
    const page = await scrolled();
    await page.pass({ screenshot: null });
    expect(await colourOf(page.kept[0].data)).toBe('0, 255, 0');
  });

  test("a watcher's first frame is whole", async () => {
    const { surface } = await scrolled();
    const frame = await new Promise((resolve) => surface.stream(resolve));
    expect([frame.width, frame.height, await colourOf(frame.image)]).toEqual([1280, 720, '0, 255, 0']);
  });
});
