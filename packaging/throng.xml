<?xml version="1.0" encoding="UTF-8"?>
<!-- Not *.toml: Throng would then open every program's settings in place of a text editor. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-throng-experiment">
    <comment>Throng experiment</comment>
    <sub-class-of type="application/toml"/>
    <sub-class-of type="text/plain"/>
    <icon name="throng"/>
    <glob pattern="*.throng.toml"/>
  </mime-type>
  <mime-type type="application/x-throng-result">
    <comment>Throng result</comment>
    <sub-class-of type="application/x-hdf"/>
    <icon name="throng"/>
    <glob pattern="*.throng.h5"/>
  </mime-type>
</mime-info>
