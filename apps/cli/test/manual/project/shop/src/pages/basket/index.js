Page({
  data: { coupon: null },
  scan() {
    wx.scanCode({ success: ({ result }) => this.setData({ coupon: { code: result } }) });
  },
});
