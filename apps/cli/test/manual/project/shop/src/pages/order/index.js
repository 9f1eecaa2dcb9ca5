Page({
  data: { items: [{ name: 'Saddle' }], state: 'Paid' },
  cancel() {
    wx.showModal({ title: 'Cancel it?', success: ({ confirm }) => confirm && this.setData({ state: 'Cancelled' }) });
  },
});
