<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="32" tileheight="32" tilecount="3" columns="3">
 <image source="tiles.png" width="96" height="32"/>
 <tile id="2" type="mud">
  <properties>
   <property name="cost" type="int" value="3"/>
  </properties>
 </tile>
</tileset>
