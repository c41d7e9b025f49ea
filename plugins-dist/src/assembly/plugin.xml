<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>plugin</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>${project.build.directory}/pinot-upsert-kit-${project.version}.jar</source>
      <outputDirectory>plugins/pinot-upsert-kit</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>
</assembly>
