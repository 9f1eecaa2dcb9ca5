<?xml version="1.0" encoding="UTF-8"?>
<hierarchy rotation="0">
  <node class="android.widget.FrameLayout" package="com.example.shop" enabled="true" bounds="[0,0][360,800]">
    <node class="android.widget.Button" text="Save" clickable="true" enabled="true" bounds="[0,40][360,80]" />
  </node>
</hierarchy>
